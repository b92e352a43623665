/* The monitor's bits of an object's state are 0 when it is unlocked, its owner's slot, or the index of a struct monitor
 * while other threads wait. Recursion is counted by the owner's list of held locks, not here.
 *
 * Leaving a monitor wakes the first thread in line, but does not hand the monitor over: as on HotSpot, a running thread
 * can take it first. */
#include "vm/threads/monitor.h"

#include "vm/inspect/probes.h"
#include "vm/objects/exception.h"
#include "vm/observer.h"
#include "vm/threads/scheduling.h"
#include "vm/world/world.h"

#include <string.h>

enum { HAS_QUEUES = 1 << (OBJECT_MONITOR_BITS - 1), LOCK_BITS = (2 * HAS_QUEUES - 1) << OBJECT_COLLECTOR_BITS };

struct monitor {
    uint32_t index, owner;
    uint32_t users; /* threads that wait to enter or for a notification, or were woken and have not run yet */
    struct wait_queue entering, waiting;
};

static struct {
    VECTOR(struct monitor *) all, unused;
} monitors MACHINE_STATE;

static uint32_t lock_word(jref object)
{
    return (object_at(object)->state & LOCK_BITS) >> OBJECT_COLLECTOR_BITS;
}

static void set_lock_word(jref object, uint32_t word)
{
    uint32_t *state = &object_at(object)->state;
    *state = (*state & ~(uint32_t)LOCK_BITS) | word << OBJECT_COLLECTOR_BITS;
}

static struct monitor *queues_of(jref object)
{
    uint32_t word = lock_word(object);
    return word & HAS_QUEUES ? monitors.all.items[word - HAS_QUEUES] : NULL;
}

static uint32_t owner_slot(jref object)
{
    return lock_word(object) & HAS_QUEUES ? queues_of(object)->owner : lock_word(object);
}

static void report_owner(jref object, uint32_t slot)
{
    if (__builtin_expect(probe_kinds & PROBE_MONITORS, 0))
        OBSERVE(locking, object, slot != 0);
}

static void set_owner(jref object, uint32_t slot)
{
    report_owner(object, slot);
    struct monitor *monitor = queues_of(object);
    if (!monitor) {
        set_lock_word(object, slot);
        return;
    }
    monitor->owner = slot;
    if (!slot && monitor->entering.first)
        scheduling_wake(monitor->entering.first, WAKE_NOTIFIED);
}

/* Makes the object the current thread's blocker, which keeps it alive and up to date. */
static struct monitor *begin_use(jref object)
{
    struct monitor *monitor = queues_of(object);
    if (!monitor) {
        if (monitors.unused.count == 0) {
            vector_push(&monitors.unused, meta_copy(&(struct monitor){.index = monitors.all.count}, sizeof *monitor));
            vector_push(&monitors.all, monitors.unused.items[0]);
        }
        monitor = monitors.unused.items[--monitors.unused.count];
        monitor->owner = lock_word(object);
        set_lock_word(object, HAS_QUEUES + monitor->index);
    }
    monitor->users++;
    current_thread->blocker = object;
    return monitor;
}

/* Waits until the monitor is free and takes it. Returns the object. */
static jref acquire_and_end_use(struct monitor *monitor)
{
    struct thread *thread = current_thread;
    thread->blocked_count += monitor->owner != 0;
    while (monitor->owner)
        scheduling_block(BLOCK(THREAD_BLOCKED, .queue = &monitor->entering, .timeout_nanos = NO_TIMEOUT));
    jref object = thread->blocker;
    thread->blocker = 0;
    monitor->owner = thread->slot;
    report_owner(object, thread->slot);
    if (--monitor->users == 0) {
        set_lock_word(object, thread->slot);
        vector_push(&monitors.unused, monitor);
    }
    return object;
}

bool monitor_try_enter(jref object, union value *frame)
{
    struct thread *thread = current_thread;
    uint32_t owner = owner_slot(object);
    if (owner == 0)
        set_owner(object, thread->slot);
    else if (owner != thread->slot)
        return false;
    vector_push(&thread->locks, (struct held_lock){object, owner == 0, frame});
    return true;
}

void monitor_enter(jref object, union value *frame)
{
    if (monitor_try_enter(object, frame))
        return;
    object = acquire_and_end_use(begin_use(object));
    vector_push(&current_thread->locks, (struct held_lock){object, true, frame});
}

bool monitor_exit(jref object)
{
    struct thread *thread = current_thread;
    for (uint32_t i = thread->locks.count; i-- > 0;) {
        struct held_lock *lock = &thread->locks.items[i];
        if (lock->object != object)
            continue;
        if (lock->outermost)
            set_owner(object, 0);
        if (i < --thread->locks.count)
            memmove(lock, lock + 1, (thread->locks.count - i) * sizeof *lock);
        return true;
    }
    return false;
}

uint32_t monitor_exit_frame(const union value *frame)
{
    struct thread *thread = current_thread;
    uint32_t left = 0;
    for (; thread->locks.count && thread->locks.items[thread->locks.count - 1].frame == frame; left++) {
        const struct held_lock *lock = &thread->locks.items[--thread->locks.count];
        if (lock->outermost)
            set_owner(lock->object, 0);
    }
    return left;
}

bool monitor_try_exit_frame(uint32_t count, const union value *frame)
{
    const struct thread *thread = current_thread;
    uint32_t held = 0;
    while (held < thread->locks.count && thread->locks.items[thread->locks.count - 1 - held].frame == frame)
        held++;
    return held == count && monitor_exit_frame(frame) == count;
}

struct thread *monitor_owner(jref object)
{
    return thread_in_slot(owner_slot(object));
}

static bool check_owner(jref object)
{
    if (owner_slot(object) == current_thread->slot)
        return true;
    throw_new("java/lang/IllegalMonitorStateException", "current thread is not owner");
    return false;
}

void monitor_wait(jref object, int64_t timeout_nanos)
{
    if (!check_owner(object) || thread_throw_if_interrupted(NULL))
        return;
    struct monitor *monitor = begin_use(object);
    set_owner(object, 0);
    current_thread->waited_count++;
    enum wake_cause cause =
        scheduling_block(BLOCK(THREAD_WAITING, .queue = &monitor->waiting, .timeout_nanos = timeout_nanos));
    acquire_and_end_use(monitor);
    /* A thread that was notified returns normally, or the notification would be lost. */
    if (cause != WAKE_NOTIFIED)
        thread_throw_if_interrupted(NULL);
}

/* The specification lets notify wake any waiter, so the world picks one. */
static struct thread *pick_waiter(const struct monitor *monitor)
{
    struct thread *waiter = monitor->waiting.first;
    if (!waiter->queue_next)
        return waiter;
    for (int64_t skipped = WORLD_ASK(pick_waiter, waiter->id); skipped > 0 && waiter->queue_next; skipped--)
        waiter = waiter->queue_next;
    return waiter;
}

void monitor_notify(jref object, bool all)
{
    struct monitor *monitor = check_owner(object) ? queues_of(object) : NULL;
    while (monitor && monitor->waiting.first) {
        struct thread *waiter = all ? monitor->waiting.first : pick_waiter(monitor);
        waiter->blocked_count++;
        scheduling_requeue(waiter, THREAD_BLOCKED, &monitor->entering);
        if (!all)
            break;
    }
}
