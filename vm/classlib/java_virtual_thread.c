/* Keeps to the states of java.lang.VirtualThread. */
#include "vm/classlib/java_virtual_thread.h"

#include "vm/classlib/fields.h"
#include "vm/objects/object.h"

/* As JDK 25 numbers them. One that ends in ING is on its way off its carrier. */
enum { RUNNING = 2, BLOCKING = 12, BLOCKED = 13, WAITING = 15, WAIT = 16, TIMED_WAITING = 17, TIMED_WAIT = 18 };
enum { NANOS_A_MILLI = 1000000 };

#define STATE(thread) OBJECT_FIELD(int32_t, thread, LIBRARY_FIELD(virtual_state))
#define NOTIFIED(thread) OBJECT_FIELD(bool, thread, LIBRARY_FIELD(virtual_notified))

jref java_virtual_of(jref continuation)
{
    return object_ref(object_ref(continuation, LIBRARY_FIELD(continuation_task)), LIBRARY_FIELD(task_thread));
}

bool java_virtual_catches_all(const struct method *method)
{
    return method->name == SYMBOL("run") && method->holder->name == SYMBOL("java/lang/VirtualThread");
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
