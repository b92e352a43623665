/* Keeps to the states of java.lang.VirtualThread. */
#include "vm/classlib/java_virtual_thread.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/objects/object.h"

/* As JDK 25 numbers them. One that ends in ING is on its way off its carrier. */
enum { RUNNING = 2, BLOCKING = 12, BLOCKED = 13, WAITING = 15, WAIT = 16, TIMED_WAITING = 17, TIMED_WAIT = 18 };
enum { NANOS_A_MILLI = 1000000 };

#define VIRTUAL "java/lang/VirtualThread"
#define STATE(thread) OBJECT_FIELD(int32_t, thread, LIBRARY_FIELD(virtual_state))
#define NOTIFIED(thread) OBJECT_FIELD(bool, thread, LIBRARY_FIELD(virtual_notified))

jref java_virtual_of(jref continuation)
{
    return object_ref(object_ref(continuation, LIBRARY_FIELD(continuation_task)), LIBRARY_FIELD(task_thread));
}

jref java_virtual_continuation(jref thread)
{
    return object_ref(thread, LIBRARY_FIELD(virtual_continuation));
}

/* The numbers differ between the updates of JDK 21, so the class's own constants are read. -1 if it has none such. */
static int32_t state_named(jref thread, const struct symbol *name)
{
    const struct field *constant = class_declared_field(class_of(thread), name);
    return constant ? OBJECT_FIELD(int32_t, class_of(thread)->mirror, constant->offset) : -1;
}

enum virtual_phase java_virtual_phase(jref thread)
{
    static const struct {
        const char *name;
        enum virtual_phase phase;
    } phases[] = {{"NEW", VIRTUAL_DEAD},
                  {"TERMINATED", VIRTUAL_DEAD},
                  {"PARKING", VIRTUAL_PARKED},
                  {"PARKED", VIRTUAL_PARKED},
                  {"TIMED_PARKING", VIRTUAL_PARKED_TIMED},
                  {"TIMED_PARKED", VIRTUAL_PARKED_TIMED},
                  {"BLOCKING", VIRTUAL_IN_MONITOR},
                  {"BLOCKED", VIRTUAL_IN_MONITOR},
                  {"WAITING", VIRTUAL_IN_MONITOR},
                  {"WAIT", VIRTUAL_IN_MONITOR},
                  {"TIMED_WAITING", VIRTUAL_IN_MONITOR},
                  {"TIMED_WAIT", VIRTUAL_IN_MONITOR}};
    static int32_t states[COUNT_OF(phases)] MACHINE_STATE, suspended MACHINE_STATE;
    for (size_t i = 0; !suspended && i < COUNT_OF(phases); i++)
        states[i] = state_named(thread, symbol_of(phases[i].name));
    suspended = suspended ?: state_named(thread, SYMBOL("SUSPENDED"));

    enum virtual_phase phase = VIRTUAL_READY;
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        if (states[i] == (STATE(thread) & ~suspended))
            phase = phases[i].phase;
    if (phase == VIRTUAL_DEAD ||
        OBJECT_FIELD(bool, java_virtual_continuation(thread), KNOWN_FIELD("jdk/internal/vm/Continuation", "done")))
        return VIRTUAL_DEAD;
    bool has_permit = OBJECT_FIELD(bool, thread, KNOWN_FIELD(VIRTUAL, "parkPermit"));
    return has_permit && phase != VIRTUAL_IN_MONITOR ? VIRTUAL_READY : phase;
}

jref java_virtual_group(void)
{
    const struct class *holder = loader_find_loaded(loader_boot(), SYMBOL("java/lang/Thread$Constants"));
    return holder ? object_ref(holder->mirror, KNOWN_FIELD("java/lang/Thread$Constants", "VTHREAD_GROUP")) : 0;
}

void java_virtual_begin_yielding(jref thread)
{
    STATE(thread) = state_named(thread, SYMBOL("YIELDING"));
}

bool java_virtual_catches_all(const struct method *method)
{
    return method->name == SYMBOL("run") && method->holder->name == SYMBOL(VIRTUAL);
}

bool java_virtual_unmounts_in_monitors(void)
{
    return library_has_field(FIELD_virtual_next);
}

bool java_virtual_is_running(jref thread)
{
    return STATE(thread) == RUNNING;
}

void java_virtual_begin_entering(jref thread)
{
    STATE(thread) = BLOCKING;
}

void java_virtual_begin_waiting(jref thread, int64_t timeout_nanos)
{
    NOTIFIED(thread) = false;
    STATE(thread) = timeout_nanos == NO_TIMEOUT ? WAITING : TIMED_WAITING;
    if (timeout_nanos != NO_TIMEOUT)
        OBJECT_FIELD(int64_t, thread, LIBRARY_FIELD(virtual_timeout)) = timeout_nanos / NANOS_A_MILLI;
}

/* In any other state its own code will find the flag. */
void java_virtual_notify(jref thread)
{
    NOTIFIED(thread) = true;
    if (STATE(thread) == WAIT || STATE(thread) == TIMED_WAIT)
        STATE(thread) = BLOCKED;
}

jref java_virtual_push(jref list, jref thread)
{
    OBJECT_FIELD(bool, thread, LIBRARY_FIELD(virtual_is_listed)) = true;
    object_set_ref(thread, LIBRARY_FIELD(virtual_next), list);
    return thread;
}
