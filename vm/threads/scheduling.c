/* Every thread switch happens here. This is the mechanism; the policy is a `struct scheduler` (vm/scheduler.h).
 *
 * The running thread comes to `reschedule` when it blocks, yields or ends, or when the clock stops it at the end of
 * its slice. That polls the world (waiting there while no thread can run), asks the scheduler for a thread and the
 * end of its slice, and switches stacks. The clock has one stop: the earliest of the slice's end, a pause that the
 * host asked for, and the next checkup of the digest.
 *
 * Invariants:
 * - One thread runs at a time, so nothing here is locked.
 * - A thread is listed exactly while it is runnable and not suspended. The list's order follows from the execution.
 * - A thread waits in at most one queue and has at most one watch; waking it ends both.
 * - Timeouts, ready descriptors and signals arrive only through a poll. Each of them, and each switch, enters the
 *   digest.
 * - Boot goes round the threads in fixed slices, and does not ask the scheduler.
 * - A replay passes over the ends of slices at which nothing happened, so such a stop must leave no trace in the
 *   machine. Nor may a pause. */
#include "vm/threads/scheduling.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/bindings.h"
#include "vm/gc/uptime.h"
#include "vm/inspect/progress.h"
#include "vm/interp/clock.h"
#include "vm/interp/frame.h"
#include "vm/offheap/shared_memory.h"
#include "vm/reclaiming.h"
#include "vm/threads/context.h"
#include "vm/threads/perturbation.h"
#include "vm/threads/reentry.h"
#include "vm/threads/signals.h"
#include "vm/world/digest.h"

enum {
    BOOT_SLICE_TICKS = 1 << 18,
    CHECKUP_TICKS = 1 << 20, /* between two hashes of the running frame */
    WAKES_AT_ONCE = 64,
    NOT_LISTED = UINT32_MAX,
};

static struct {
    /* Parallel arrays. Removal moves the last entry into the gap, so every change takes constant time. */
    VECTOR(uint32_t) ids;
    VECTOR(struct thread *) threads;
    uint64_t slice_end, pause, checkup, switched_at, decided_at;
    bool booted;
} scheduling MACHINE_STATE = {.slice_end = BOOT_SLICE_TICKS, .pause = INT64_MAX, .checkup = CHECKUP_TICKS};

struct reentry *reentry MACHINE_STATE;

static void arm_clock(void)
{
    uint64_t stop = scheduling.slice_end < scheduling.pause ? scheduling.slice_end : scheduling.pause;
    clock_set_stop(stop < scheduling.checkup ? stop : scheduling.checkup);
}

bool scheduling_is_runnable(const struct thread *thread)
{
    return thread->runnable_index != NOT_LISTED;
}

static void update_listing(struct thread *thread)
{
    bool runnable = thread->state == THREAD_RUNNABLE && !thread->suspended;
    if (runnable && !scheduling_is_runnable(thread)) {
        thread->runnable_index = scheduling.ids.count;
        vector_push(&scheduling.ids, thread->id);
        vector_push(&scheduling.threads, thread);
    } else if (!runnable && scheduling_is_runnable(thread)) {
        struct thread *last = scheduling.threads.items[--scheduling.threads.count];
        scheduling.ids.count--;
        last->runnable_index = thread->runnable_index;
        scheduling.threads.items[last->runnable_index] = last;
        scheduling.ids.items[last->runnable_index] = last->id;
        thread->runnable_index = NOT_LISTED;
    }
}

static void set_state(struct thread *thread, enum thread_state state)
{
    thread->state = state;
    thread_publish_state(thread);
    OBSERVE(thread_changed, thread, false);
    update_listing(thread);
}

static void join_queue(struct thread *thread, struct wait_queue *queue)
{
    thread->queue = queue;
    if (!queue)
        return;
    thread->queue_previous = queue->last;
    thread->queue_next = NULL;
    *(queue->last ? &queue->last->queue_next : &queue->first) = thread;
    queue->last = thread;
}

static void stop_waiting(struct thread *thread)
{
    struct wait_queue *queue = thread->queue;
    if (queue) {
        *(thread->queue_previous ? &thread->queue_previous->queue_next : &queue->first) = thread->queue_next;
        *(thread->queue_next ? &thread->queue_next->queue_previous : &queue->last) = thread->queue_previous;
        thread->queue = NULL;
    }
    if (thread->watched)
        host_bindings.world->unwatch(host_bindings.world, thread->id);
    thread->watched = false;
    thread->timed = false;
}

void scheduling_wake(struct thread *thread, enum wake_cause cause)
{
    stop_waiting(thread);
    thread->wake_cause = cause;
    set_state(thread, THREAD_RUNNABLE);
}

void scheduling_requeue(struct thread *thread, enum thread_state state, struct wait_queue *queue)
{
    stop_waiting(thread);
    join_queue(thread, queue);
    set_state(thread, state);
    account_state_changed(thread);
}

static void poll_world(enum world_poll where)
{
    struct world_wake wakes[WAKES_AT_ONCE];
    size_t count =
        host_bindings.world->poll(host_bindings.world, where, where == WORLD_POLL_IDLE ? -1 : 0, wakes, WAKES_AT_ONCE);
    if (count && where == WORLD_POLL_IDLE)
        uptime_note_wake();
    for (size_t i = 0; i < count; i++) {
        digest_add((uint64_t)wakes[i].subject << 8 | wakes[i].kind);
        if (wakes[i].kind == WORLD_WAKE_SIGNAL) {
            signals_deliver((int)wakes[i].subject);
            continue;
        }
        if (wakes[i].kind >= WORLD_WAKE_SPURIOUS) {
            perturbation_apply(wakes[i]);
            continue;
        }
        struct thread *thread = thread_by_id(wakes[i].subject);
        if (!thread || !thread->watched)
            machine_fail("the world woke thread %u, which was not waiting for it", wakes[i].subject);
        thread->watched = false;
        scheduling_wake(thread, wakes[i].kind == WORLD_WAKE_READY ? WAKE_READY : WAKE_TIMED_OUT);
    }
}

static struct schedule_answer choose(enum schedule_cause cause)
{
    struct schedule_question question = {cause, clock_tick(), current_thread->id, scheduling.ids.items,
                                         scheduling.ids.count};
    if (scheduling.booted)
        return host_bindings.scheduler->choose(host_bindings.scheduler, &question);
    uint32_t next = scheduling_is_runnable(current_thread) ? current_thread->runnable_index + 1 : 0;
    return (struct schedule_answer){question.runnable[next % question.runnable_count],
                                    question.tick + BOOT_SLICE_TICKS};
}

static void note_switch(const struct thread *next)
{
    uint64_t tick = clock_tick();
    digest_add(tick);
    digest_add(next->id);
    current_thread->ticks += tick - scheduling.switched_at;
    scheduling.switched_at = tick;
    account_switch();
    OBSERVE(thread_changed, next, true);
}

static void reschedule(enum schedule_cause cause)
{
    if (is_reentering()) {
        reentry->arrive();
        return;
    }
    if (scheduling.booted && scheduling.ids.count > 0)
        poll_world(cause == SCHEDULE_SLICE ? WORLD_POLL_SLICE : WORLD_POLL_YIELD);
    while (scheduling.ids.count == 0)
        poll_world(WORLD_POLL_IDLE);
    struct schedule_answer answer = choose(cause);
    uint64_t tick = clock_tick();
    struct thread *next = answer.thread == current_thread->id ? current_thread : thread_by_id(answer.thread);
    if (!next || !scheduling_is_runnable(next) || answer.until <= tick)
        machine_fail("the scheduler chose thread %u until tick %lu, which is not possible", answer.thread,
                     answer.until);
    scheduling.decided_at = tick;
    scheduling.slice_end = answer.until;
    arm_clock();
    if (next == current_thread)
        return;
    note_switch(next);
    context_switch_to(next);
}

uint32_t scheduling_runnable_count(void)
{
    return scheduling.ids.count;
}

const uint32_t *scheduling_runnable_ids(void)
{
    return scheduling.ids.items;
}

uint64_t thread_ticks(const struct thread *thread)
{
    return thread->ticks + (thread == current_thread ? clock_tick() - scheduling.switched_at : 0);
}

static void begin_waiting(struct thread *thread, struct block block)
{
    shared_memory_flush();
    thread->timed = block.timeout_nanos >= 0;
    join_queue(thread, block.queue);
    set_state(thread, block.state);
    account_state_changed(thread);
    if (thread->timed || block.descriptor != NO_DESCRIPTOR) {
        thread->watched = true;
        struct world_watch watch = {thread->id, block.descriptor, block.events, block.timeout_nanos, block.absolute};
        host_bindings.world->watch(host_bindings.world, &watch);
    }
}

enum wake_cause scheduling_block(struct block block)
{
    struct thread *thread = current_thread;
    if (!is_reentering())
        begin_waiting(thread, block);
    reschedule(SCHEDULE_BLOCK);
    account_state_changed(thread);
    return thread->wake_cause;
}

void scheduling_yield(void)
{
    reschedule(SCHEDULE_YIELD);
}

void scheduling_mount(struct thread *thread)
{
    stop_waiting(thread);
    thread->runnable_index = NOT_LISTED;
    set_state(thread, THREAD_RUNNABLE);
    set_state(current_thread, THREAD_CARRYING);
    note_switch(thread);
    context_mount(thread);
}

void scheduling_unmount(enum thread_state state, struct wait_queue *queue)
{
    struct thread *thread = current_thread, *carrier = thread->carrier;
    join_queue(thread, queue);
    set_state(thread, state);
    set_state(carrier, THREAD_RUNNABLE);
    note_switch(carrier);
    carrier->ticks += thread->ticks;
    thread->ticks = 0;
    context_unmount();
}

void scheduling_add(struct thread *thread)
{
    thread->runnable_index = NOT_LISTED;
    set_state(thread, THREAD_RUNNABLE);
    arm_clock();
}

_Noreturn void scheduling_leave(void)
{
    current_thread->state = THREAD_ENDED;
    update_listing(current_thread);
    reschedule(SCHEDULE_BLOCK);
    machine_fail("internal error: a thread ran after its end");
}

void scheduling_suspend(struct thread *thread, bool suspended)
{
    thread->suspended = suspended;
    update_listing(thread);
    RESUMABLE_IF(false);
    if (thread == current_thread && suspended)
        reschedule(SCHEDULE_BLOCK);
}

void scheduling_end_boot(void)
{
    scheduling.booted = true;
    reschedule(SCHEDULE_YIELD);
}

bool scheduling_is_booting(void)
{
    return !scheduling.booted;
}

void scheduling_reach_stop(void)
{
    uint64_t tick = clock_tick();
    if (tick >= scheduling.checkup && !is_reentering()) {
        digest_add(tick);
        frame_digest_primitives();
        scheduling.checkup = (tick / CHECKUP_TICKS + 1) * CHECKUP_TICKS;
        reclaiming_run_if_due();
    }
    if (tick >= scheduling.pause) {
        scheduling.pause = INT64_MAX;
        context_pause();
    }
    if (tick >= scheduling.slice_end || is_reentering()) {
        reschedule(SCHEDULE_SLICE);
        thread_deliver_stop();
    }
    arm_clock();
}

void scheduling_reach_trap(void)
{
    RESUMABLE;
    scheduling_reach_stop();
}

void scheduling_end_slice_at(uint64_t tick)
{
    /* A slice of no ticks could not be recorded. */
    if (scheduling.booted)
        scheduling.slice_end = tick > scheduling.decided_at ? tick : scheduling.decided_at + 1;
    arm_clock();
}

void scheduling_note_event(void)
{
    scheduling.decided_at = 0;
}

void scheduling_pause_at(uint64_t tick)
{
    scheduling.pause = tick;
    arm_clock();
}

/* Where the slice ends is the host's to say again. */
ARCHIVE_PART(scheduling)
{
    uint64_t tick = archive_below(archive, clock_tick(), INT64_MAX);
    ARCHIVE_BELOW(archive, scheduling.checkup, INT64_MAX);
    ARCHIVE_NUMBER(archive, scheduling.switched_at);
    ARCHIVE_EACH(archive, thread, &scheduling.threads)
    {
        archive_thread(archive, thread);
    }
    if (!archive_is_reading(archive))
        return;
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        thread->runnable_index = NOT_LISTED;
    for (uint32_t i = 0; i < scheduling.threads.count; i++) {
        struct thread *thread = scheduling.threads.items[i];
        archive_require(archive,
                        thread && thread->state == THREAD_RUNNABLE && !scheduling_is_runnable(thread) &&
                            !thread_is_unmounted(thread),
                        "a thread that cannot run is runnable");
        thread->runnable_index = i;
        vector_push(&scheduling.ids, thread->id);
    }
    scheduling.booted = true;
    machine_clock.stop = scheduling.slice_end = tick;
    machine_clock.remaining = 0;
}
