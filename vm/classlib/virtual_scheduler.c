/* Knows the scheduler's methods by their names, which are the same in JDK 21 and 25. */
#include "vm/classlib/virtual_scheduler.h"

#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/inspect/library.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/threads.h"
#include "vm/launch/option_syntax.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

#define VIRTUAL "java/lang/VirtualThread"
#define CARRIER "jdk/internal/misc/CarrierThread"
#define EXECUTOR "java/util/concurrent/ThreadPerTaskExecutor"
#define FLOCK "jdk/internal/misc/ThreadFlock"

/* The least that the library allows its scheduler unless a property says otherwise. */
enum { MOST_CARRIERS = 256 };

bool virtual_scheduler_exists(void)
{
    const struct class *class = symbol_map_get(&loader_boot()->classes, SYMBOL(VIRTUAL));
    return class && class->state >= CLASS_INITIALISING;
}

bool virtual_scheduler_is_carrier(const struct thread *thread)
{
    return thread->object && class_of(thread->object)->name == SYMBOL(CARRIER);
}

static bool parks(const struct symbol *name)
{
    return name == SYMBOL("park") || name == SYMBOL("parkNanos");
}

enum scheduler_role virtual_scheduler_role(const struct method *method)
{
    const struct symbol *class = method->holder->name, *name = method->name;
    if (class == SYMBOL(VIRTUAL)) {
        if (name == SYMBOL("afterDone") || name == SYMBOL("afterTerminate")) /* the second in 21.0.0 */
            return SCHEDULER_RETIRES;
        bool schedules = parks(name) || name == SYMBOL("start") || name == SYMBOL("unpark") ||
                         name == SYMBOL("tryYield") || name == SYMBOL("submitRunContinuation") ||
                         name == SYMBOL("<clinit>");
        return schedules ? SCHEDULER_SCHEDULES : SCHEDULER_NONE;
    }
    if (class == SYMBOL(CARRIER))
        return SCHEDULER_SCHEDULES;
    if (class == SYMBOL("sun/nio/ch/Poller"))
        return SCHEDULER_POLLS;
    bool lists = class == SYMBOL(EXECUTOR) && name == SYMBOL("start");
    return lists ? SCHEDULER_LISTS : SCHEDULER_NONE;
}

enum scheduler_step virtual_scheduler_step(const struct method *caller, const struct method *callee)
{
    if (!callee || caller->holder->name != SYMBOL(VIRTUAL) || callee->holder != caller->holder)
        return STEP_OF_NONE;
    if (callee->name == SYMBOL("getAndSetParkPermit"))
        return parks(caller->name) ? STEP_PARKS : caller->name == SYMBOL("unpark") ? STEP_UNPARKS : STEP_OF_NONE;
    if (callee->name == SYMBOL("compareAndSetState") && caller->name == SYMBOL("start"))
        return STEP_STARTS;
    if (callee->name == SYMBOL("yieldContinuation") && caller->name == SYMBOL("tryYield"))
        return STEP_YIELDS;
    return callee->name == SYMBOL("mount") && caller->name == SYMBOL("runContinuation") ? STEP_MOUNTS : STEP_OF_NONE;
}

enum scheduler_wait virtual_scheduler_wait(const struct method *method)
{
    const struct symbol *class = method->holder->name, *name = method->name;
    if (class == SYMBOL(VIRTUAL) && name == SYMBOL("joinNanos"))
        return WAIT_FOR_THREAD;
    bool is_for_group = (class == SYMBOL(FLOCK) && (name == SYMBOL("awaitAll") || name == SYMBOL("close"))) ||
                        (class == SYMBOL(EXECUTOR) && name == SYMBOL("awaitTermination"));
    return is_for_group ? WAIT_FOR_GROUP : WAIT_FOR_NONE;
}

bool virtual_scheduler_is_in_group(jref thread, jref group)
{
    jref container =
        class_of(group)->name == SYMBOL(FLOCK) ? object_ref(group, KNOWN_FIELD(FLOCK, "container")) : group;
    return object_ref(thread, KNOWN_FIELD("java/lang/Thread", "container")) == container;
}

bool virtual_scheduler_is_parking(const struct thread *thread)
{
    struct stack_walk walk = stack_walk(thread);
    return stack_next(&walk) && walk.method->holder->name == SYMBOL(VIRTUAL) && parks(walk.method->name);
}

void virtual_scheduler_give_permit(jref thread)
{
    OBJECT_FIELD(bool, thread, KNOWN_FIELD(VIRTUAL, "parkPermit")) = true;
}

static void note_if_size(jref name, jref value, void *is_sized)
{
    (void)value;
    LOCAL_TEXT(text);
    if (class_of(name)->name == SYMBOL("java/lang/String"))
        *(bool *)is_sized |= option_is_among(string_to_utf8(name, &text), "jdk.virtualThreadScheduler.parallelism "
                                                                          "jdk.virtualThreadScheduler.maxPoolSize");
}

int32_t *virtual_scheduler_parallelism_below(uint32_t wanted)
{
    if (wanted > MOST_CARRIERS || !virtual_scheduler_exists())
        return NULL;
    jref pool = object_ref(loader_find_loaded(loader_boot(), SYMBOL(VIRTUAL))->mirror,
                           KNOWN_FIELD(VIRTUAL, "DEFAULT_SCHEDULER"));
    bool is_sized = false;
    properties_visit(note_if_size, &is_sized);
    if (!pool || is_sized)
        return NULL;
    int32_t *parallelism =
        &OBJECT_FIELD(int32_t, pool, KNOWN_FIELD("java/util/concurrent/ForkJoinPool", "parallelism"));
    return *parallelism < (int32_t)wanted ? parallelism : NULL;
}
