/* The monitor's bits of an object's state are 0 when it is unlocked, its owner's slot, or the index of a struct monitor
 * while other threads wait or the slot is too large for the bits. Recursion is counted by the owner's list of held
 * locks, not here.
 *
 * Leaving a monitor wakes the first thread in line, but does not hand the monitor over: as on HotSpot, a running thread
 * can take it first. Unmounted virtual threads have a line of their own, whose first is woken too. It may have to wait
 * for a carrier, and all of those may be pinned by threads in the other line. */
#include "vm/threads/monitor.h"

#include "vm/archive.h"
#include "vm/classlib/java_virtual_thread.h"
#include "vm/inspect/probes.h"
#include "vm/interp/frame.h"
#include "vm/objects/exception.h"
#include "vm/observer.h"
#include "vm/threads/reentry.h"
#include "vm/threads/scheduling.h"
#include "vm/threads/virtual_thread.h"
#include "vm/world/world.h"

#include <string.h>

struct monitor {
    uint32_t index, owner;
    uint32_t object_number; /* while it is in use */
    bool is_in_use;
    uint32_t users; /* threads that wait to enter or for a notification, or were woken and have not run yet */
    struct wait_queue entering, entering_unmounted, waiting;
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
    if (!(word & HAS_QUEUES))
        return NULL;
    /* The bits hold only the low part of the index. With more monitors than that, the object's number decides. */
    struct monitor **monitor = &monitors.all.items[word - HAS_QUEUES];
    while (!(*monitor)->is_in_use || (*monitor)->object_number != object_at(object)->number)
        monitor += HAS_QUEUES;
    return *monitor;
}

static struct monitor *inflate(jref object)
{
    struct monitor *monitor = queues_of(object);
    if (monitor)
        return monitor;
    if (monitors.unused.count == 0) {
        vector_push(&monitors.unused, meta_copy(&(struct monitor){.index = monitors.all.count}, sizeof *monitor));
        vector_push(&monitors.all, monitors.unused.items[0]);
    }
    monitor = monitors.unused.items[--monitors.unused.count];
    monitor->owner = lock_word(object);
    monitor->object_number = object_at(object)->number;
    monitor->is_in_use = true;
    set_lock_word(object, HAS_QUEUES + monitor->index % HAS_QUEUES);
    return monitor;
}

static void deflate_if_idle(jref object, struct monitor *monitor)
{
    if (monitor->users > 0 || monitor->owner >= HAS_QUEUES)
        return;
    set_lock_word(object, monitor->owner);
    monitor->is_in_use = false;
    vector_push(&monitors.unused, monitor);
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
    if (!((lock_word(object) & HAS_QUEUES) || slot >= HAS_QUEUES)) {
        set_lock_word(object, slot);
        return;
    }
    struct monitor *monitor = inflate(object);
    monitor->owner = slot;
    if (!slot && monitor->entering.first)
        scheduling_wake(monitor->entering.first, WAKE_NOTIFIED);
    if (!slot && monitor->entering_unmounted.first)
        virtual_thread_unblock(monitor->entering_unmounted.first);
    deflate_if_idle(object, monitor);
}

/* Makes the object the current thread's blocker, which keeps it alive and up to date. */
static struct monitor *begin_use(jref object)
{
    struct monitor *monitor = inflate(object);
    monitor->users++;
    current_thread->blocker = object;
    return monitor;
}

/* Waits until the monitor is free and takes it. Returns the object. */
static jref acquire_and_end_use(struct monitor *monitor)
{
    struct thread *thread = current_thread;
    thread->blocked_count += monitor->owner && !is_reentering();
    while (monitor->owner || is_reentering())
        scheduling_block(BLOCK(THREAD_BLOCKED, .queue = &monitor->entering, .timeout_nanos = NO_TIMEOUT));
    jref object = thread->blocker;
    thread->blocker = 0;
    monitor->owner = thread->slot;
    report_owner(object, thread->slot);
    monitor->users--;
    deflate_if_idle(object, monitor);
    return object;
}

static struct monitor *awaited_monitor(void)
{
    reentry_require(current_thread->blocker);
    return queues_of(current_thread->blocker);
}

/* The same for the current thread's blocker; but null if it has been unmounted instead, to try `again` later. */
static jref acquire_or_unmount(void (*again)(void))
{
    struct monitor *monitor = awaited_monitor();
    if (monitor->owner && !is_reentering() &&
        virtual_thread_unmount(THREAD_BLOCKED, &monitor->entering_unmounted, NO_TIMEOUT, again))
        return 0;
    RESUMABLE;
    return acquire_and_end_use(monitor);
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
    RESUMABLE_IF(false);
    object = acquire_and_end_use(begin_use(object));
    vector_push(&current_thread->locks, (struct held_lock){object, true, frame});
}

static void finish_entering(void)
{
    jref object = acquire_or_unmount(finish_entering);
    if (object)
        vector_push(&current_thread->locks, (struct held_lock){object, true, current_thread->activation->frame});
}

void monitor_enter_or_unmount(jref object)
{
    if (!is_reentering())
        begin_use(object);
    finish_entering();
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

/* A thread's `progress` in Object.wait. */
enum { WAITING, ENTERING_NOTIFIED, ENTERING_UNNOTIFIED };

/* A thread that was notified returns normally, or the notification would be lost. */
static void finish_notified_wait(void)
{
    current_thread->progress = ENTERING_NOTIFIED;
    acquire_or_unmount(finish_notified_wait);
}

static void finish_wait(void)
{
    current_thread->progress = ENTERING_UNNOTIFIED;
    if (acquire_or_unmount(finish_wait))
        thread_throw_if_interrupted(NULL);
}

/* False if the wait is over for now: it has thrown, or unmounted its thread. */
static bool begin_wait(jref object, int64_t timeout_nanos)
{
    if (!check_owner(object) || thread_throw_if_interrupted(NULL))
        return false;
    struct monitor *monitor = begin_use(object);
    set_owner(object, 0);
    current_thread->waited_count++;
    current_thread->progress = WAITING;
    return !virtual_thread_unmount(THREAD_WAITING, &monitor->waiting, timeout_nanos, finish_wait);
}

static bool await_notification(int64_t timeout_nanos)
{
    RESUMABLE;
    struct wait_queue *queue = &awaited_monitor()->waiting;
    return scheduling_block(BLOCK(THREAD_WAITING, .queue = queue, .timeout_nanos = timeout_nanos)) == WAKE_NOTIFIED;
}

void monitor_wait(jref object, int64_t timeout_nanos)
{
    if (!is_reentering() && !begin_wait(object, timeout_nanos))
        return;
    if (current_thread->progress == WAITING ? await_notification(timeout_nanos)
                                            : current_thread->progress == ENTERING_NOTIFIED)
        finish_notified_wait();
    else
        finish_wait();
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

static void notify_waiter(struct monitor *monitor, struct thread *waiter)
{
    waiter->blocked_count++;
    bool is_unmounted = thread_is_unmounted(waiter);
    if (is_unmounted) {
        java_virtual_notify(waiter->object);
        waiter->resume = finish_notified_wait;
    }
    scheduling_requeue(waiter, THREAD_BLOCKED, is_unmounted ? &monitor->entering_unmounted : &monitor->entering);
}

void monitor_wake_unmounted(struct thread *waiter)
{
    struct monitor *monitor = queues_of(waiter->blocker);
    notify_waiter(monitor, waiter);
    waiter->resume = finish_wait;
    if (!monitor->owner)
        virtual_thread_unblock(waiter);
}

void monitor_notify(jref object, bool all)
{
    struct monitor *monitor = check_owner(object) ? queues_of(object) : NULL;
    while (monitor && monitor->waiting.first) {
        notify_waiter(monitor, all ? monitor->waiting.first : pick_waiter(monitor));
        if (!all)
            break;
    }
}

/* A queue is saved with its first thread. */
static void transfer_use(struct archive *archive, struct thread *thread)
{
    struct monitor *monitor = inflate(thread->blocker);
    monitor->users += archive_is_reading(archive);
    struct wait_queue *queues[] = {&monitor->entering, &monitor->entering_unmounted, &monitor->waiting};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        if (archive_below(archive, queues[i]->first == thread, 2))
            archive_queue(archive, queues[i]);
}

ARCHIVE_PART(monitors)
{
    static void (*const resumes[])(void) = {NULL, finish_entering, finish_notified_wait, finish_wait};
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        uint32_t resume = 0;
        while (resume < COUNT_OF(resumes) && resumes[resume] != thread->resume)
            resume++;
        thread->resume = resumes[archive_below(archive, resume, COUNT_OF(resumes)) % COUNT_OF(resumes)];
        if (thread->blocker)
            transfer_use(archive, thread);
        for (uint32_t i = 0; i < thread->locks.count; i++) {
            jref object = thread->locks.items[i].object;
            if (!archive_below(archive, owner_slot(object) == thread->slot, 2) || !archive_is_reading(archive))
                continue;
            struct monitor *monitor = inflate(object);
            monitor->owner = thread->slot;
            deflate_if_idle(object, monitor);
        }
    }
}
