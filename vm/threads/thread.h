/* Java threads. They are the VM's own: each has a Java stack and a C stack in the STACKS arena, and one runs at a time.
 *
 * C code is never preempted. Another thread can run only where this one runs Java or blocks. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/threads.h"
#include "vm/objects/roots.h"
#include "vm/threads/thread_account.h"

struct thread *thread_in_slot(uint32_t slot);

/* The platform thread that it is, or that it is mounted on. Parking, interrupts and the host belong to that. */
static inline struct thread *thread_platform(struct thread *thread)
{
    return thread->carrier ? thread->carrier : thread;
}

/* The one that runs, or waits, on a platform thread's stacks. */
static inline struct thread *thread_on_top(struct thread *platform)
{
    return platform->mounted ? platform->mounted : platform;
}

/* Makes the thread that boots the machine; `start` must not return. False if its stack is too large. */
bool thread_create_first(void (*start)(void));
/* Makes a java.lang.Thread stand for the current thread. */
void thread_adopt_object(jref object);
/* Ends the current thread as Java sees it: reports its pending exception, and releases those who join it. */
void thread_retire_object(void);
/* Starts a thread for this object, which runs `body`; or throws OutOfMemoryError. */
void thread_start(jref object, void (*body)(void));
/* Adds a thread from a portable checkpoint. `start` is NULL for any but the first. False if there is no room for it. */
bool thread_restore(struct thread *thread, void (*start)(void));
/* Once all have been added. */
void thread_transfer_slots(struct archive *archive);
/* The struct thread of a virtual thread that has none, without stacks and not runnable. */
struct thread *thread_create_virtual(jref object);
void thread_free_virtual(struct thread *thread);
/* Blocks until all other threads are daemons. */
void thread_outlive_others(void);
/* Its state as Thread.threadStatus has it. */
int32_t thread_status_bits(const struct thread *thread);
/* Stores the state in Thread.threadStatus. */
void thread_publish_state(const struct thread *thread);

/* Wakes a thread whose `interrupted` field has been set. */
void thread_interrupt(struct thread *thread);
bool thread_is_interrupted(void);
/* Clears the field and throws InterruptedException, whose message may be NULL. Returns whether anything was thrown. */
bool thread_throw_if_interrupted(const char *message);
/* Throws what Thread.stop asked for, if anything. */
void thread_deliver_stop(void);

/* For a time that is not negative. Beyond 292 years it stays at that. */
static inline int64_t nanos_of_millis(int64_t millis)
{
    int64_t nanos;
    return __builtin_mul_overflow(millis, 1000000, &nanos) ? INT64_MAX : nanos;
}

/* Parks this thread alone until the world finds a descriptor ready for `events` (POLLIN, POLLOUT), the time passes, or
 * another thread wakes it. Thread.interrupt does not. With NO_DESCRIPTOR it only waits. May collect. */
enum wake_cause thread_wait_descriptor(int descriptor, int events, int64_t timeout_nanos);
/* Wakes those that wait for a descriptor, as closing it must. */
void thread_wake_descriptor(int descriptor);
/* Wakes `thread` if it is in thread_wait_descriptor. */
void thread_signal(struct thread *thread);

/* Blocks until wait_queue_wake_all; not interruptible. May collect. The queue must not move meanwhile. */
void wait_queue_wait(struct wait_queue *queue);
void wait_queue_wake_all(struct wait_queue *queue);
