/* Carries out perturbations. */
#include "vm/threads/perturbation.h"

#include "vm/arena/failure.h"
#include "vm/classlib/virtual_scheduler.h"
#include "vm/inspect/thread_dump.h"
#include "vm/interp/liveness.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/monitor.h"
#include "vm/threads/scheduling.h"
#include "vm/threads/virtual_thread.h"

enum { STANDARD_ERROR = 2, HALTED_STATUS = 1, KILLED_STATUS = 137 };

bool perturbation_can_wake(const struct thread *thread)
{
    if (thread == current_thread && thread->is_virtual && thread->state == THREAD_RUNNABLE)
        return virtual_scheduler_is_parking(thread);
    return thread && (thread->state == THREAD_WAITING || thread->state == THREAD_PARKED);
}

static void wake_for_no_reason(struct thread *thread)
{
    if (thread->state == THREAD_RUNNABLE)
        virtual_scheduler_give_permit(thread->object);
    else if (thread_is_unmounted(thread))
        monitor_wake_unmounted(thread);
    else
        scheduling_wake(thread, WAKE_TIMED_OUT);
}

bool perturbation_can_have_carriers(uint32_t count)
{
    return virtual_scheduler_parallelism_below(count) != NULL;
}

static void collect(uint32_t manner)
{
    for (const struct thread *thread = thread_oldest(); thread && manner & PERTURB_FORGET_DEAD_LOCALS;
         thread = thread->younger)
        liveness_forget_dead_locals(thread);
    heap_collect_unasked(manner & PERTURB_CLEAR_SOFT);
}

static _Noreturn void halt(uint32_t reason)
{
    if (reason == PERTURB_HALT_DEADLOCKED || reason == PERTURB_HALT_HUNG) {
        struct text dump = {0};
        thread_dump(&dump);
        observe_log(STANDARD_ERROR, "%sreprise: the hunt stopped this run here: %s\n", text_chars(&dump),
                    reason == PERTURB_HALT_DEADLOCKED ? "deadlock" : "hang");
    }
    OBSERVE(ending, true);
    machine_exit(reason == PERTURB_HALT_KILLED ? KILLED_STATUS : HALTED_STATUS);
}

void perturbation_apply(struct world_wake wake)
{
    switch (wake.kind) {
    case WORLD_WAKE_SPURIOUS:
        if (!perturbation_can_wake(thread_by_id(wake.subject)))
            machine_fail("the world woke thread %u, which was neither waiting nor parked", wake.subject);
        wake_for_no_reason(thread_by_id(wake.subject));
        return;
    case WORLD_WAKE_COLLECT:
        collect(wake.subject);
        return;
    case WORLD_WAKE_REHASH:
        object_seed_hashes((uint64_t)wake.subject << 32);
        return;
    case WORLD_WAKE_POSTPONE:
        virtual_thread_postpone(wake.subject);
        return;
    case WORLD_WAKE_CARRIERS:
        if (!perturbation_can_have_carriers(wake.subject))
            machine_fail("the world gave virtual threads %u carriers, which they cannot have", wake.subject);
        *virtual_scheduler_parallelism_below(wake.subject) = (int32_t)wake.subject;
        return;
    default:
        halt(wake.subject);
    }
}
