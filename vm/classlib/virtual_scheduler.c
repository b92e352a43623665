/* Knows the scheduler's methods by their names, which are the same in JDK 21 and 25. */
#include "vm/classlib/virtual_scheduler.h"

#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/inspect/library.h"
#include "vm/inspect/threads.h"
#include "vm/launch/option_syntax.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

#define VIRTUAL "java/lang/VirtualThread"
#define CARRIER "jdk/internal/misc/CarrierThread"

/* The least that the library allows its scheduler unless a property says otherwise. */
enum { MOST_CARRIERS = 256 };

bool virtual_scheduler_exists(void)
{
    const struct class *class = loader_find_loaded(loader_boot(), SYMBOL(VIRTUAL));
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
    bool lists = class == SYMBOL("java/util/concurrent/ThreadPerTaskExecutor") && name == SYMBOL("start");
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
