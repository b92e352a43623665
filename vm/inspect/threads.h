/* Threads, for reading.
 *
 * A platform thread has a struct thread from its start to its end. A virtual thread has one only while it is mounted,
 * holds a monitor or waits for one; it gets the same `id` each time. So keep the id, never the pointer, while the
 * machine runs, and expect NULL from thread_of and thread_by_id.
 *
 * A mounted virtual thread runs in place of its carrier, which waits in THREAD_CARRYING with just its own frames.
 *
 * Readers ask thread_has_frames and vm/inspect/stacks.h about a thread's frames, never its `activation`. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/inspect/values.h"

struct activation;
struct class;
struct continuation;
struct local_root;

/* How many platform threads may be alive at once. */
enum { THREAD_LIMIT = 32768 };

enum { NO_TIMEOUT = -1, NO_DESCRIPTOR = -1 };

enum thread_state {
    THREAD_RUNNABLE,
    THREAD_BLOCKED,   /* entering the monitor of `blocker` */
    THREAD_WAITING,   /* in Object.wait on `blocker` */
    THREAD_PARKED,    /* in Unsafe.park */
    THREAD_SLEEPING,  /* in Thread.sleep */
    THREAD_IN_WORLD,  /* for a descriptor or a time; Java calls this runnable */
    THREAD_IN_VM,     /* in a wait_queue of the VM's, such as a class's initialisation; Java calls this runnable */
    THREAD_CARRYING,  /* its `mounted` runs on its stacks */
    THREAD_UNMOUNTED, /* a virtual thread, which the library mounts again when it sees fit */
    THREAD_ENDED,
};

enum wake_cause {
    WAKE_NOTIFIED, /* by another thread: notify, unpark, wait_queue_wake_all, thread_wake_descriptor, thread_signal */
    WAKE_INTERRUPTED,
    WAKE_TIMED_OUT,
    WAKE_READY, /* the descriptor */
};

/* Threads in the order of their arrival; all zero is the empty queue. */
struct wait_queue {
    struct thread *first, *last;
};

/* One monitorenter or synchronized method that has not been left. */
struct held_lock {
    jref object;
    bool outermost;     /* leaving it releases the monitor */
    union value *frame; /* that entered it, or NULL for C code */
};

struct thread_account {
    uint64_t allocated_bytes; /* up to its last switch; depends on the collector */
    int64_t blocked_nanos, waited_nanos;
    int64_t *running_sum; /* the one of those two that its present wait adds to, or NULL */
    int64_t wait_start;
};

struct thread {
    jref exception; /* pending, or null */
    jref object;    /* the java.lang.Thread */
    jref current;   /* what Thread.currentThread gives: `object`, except while the library mounts or unmounts */
    jref scoped_value_cache;
    jref blocker;
    jref stop_request; /* from Thread.stop */
    uint32_t id;       /* from 1 in the order of starting, never used again; what the three interfaces call it */
    uint32_t slot;     /* marks its locks; used again after it ends */
    enum thread_state state;
    bool is_virtual, daemon, timed, park_permit, suspended;
    bool has_begun, is_resumable; /* see vm/threads/reentry.h, for `progress` too */
    int64_t progress;
    bool exception_came_through; /* it left Java frames and is pending in C, so observers have heard of it */

    struct activation *activation; /* the innermost run of the interpreter, or NULL */
    union value *stack_base, *stack_limit;
    uint64_t stack_bytes;
    VECTOR(struct held_lock) locks;
    struct local_root *saved_roots;
    void *saved_c_stack;
    void *stacks;
    void (*start)(void), (*body)(void);

    struct thread *carrier, *mounted;  /* each of the two has the other, while a virtual thread is mounted */
    struct continuation *continuation; /* the innermost that it runs, or NULL */
    union value *frozen_at;            /* where its outermost frame was, which the frames of its locks go by */
    void (*resume)(void);              /* ends the call in which it was unmounted; or NULL */

    struct class *awaited_class; /* whose initialisation it waits for, or NULL */
    struct wait_queue *queue;    /* that it is in, or NULL */
    struct thread *queue_previous, *queue_next;
    enum wake_cause wake_cause;
    bool watched;            /* the world knows that it waits */
    uint32_t runnable_index; /* its place among the runnable threads */
    int descriptor;          /* in THREAD_IN_WORLD */
    struct thread *older, *younger, *next_by_id;

    uint64_t ticks; /* that it ran, up to its last switch */
    uint64_t blocked_count, waited_count;
    struct thread_account account;
};

extern struct thread *current_thread;

/* The live threads from the oldest on: for (t = thread_oldest(); t; t = t->younger). */
struct thread *thread_oldest(void);
/* NULL if it has not started or has ended. */
struct thread *thread_of(jref thread_object);
struct thread *thread_by_id(uint32_t id);

/* Whether it is inside a method. It is not before its first call, nor after its last return. */
static inline bool thread_has_frames(const struct thread *thread)
{
    return thread->activation != NULL;
}

static inline bool thread_is_unmounted(const struct thread *thread)
{
    return thread->is_virtual && !thread->carrier;
}

/* How many ticks it has run; a virtual thread, since it was mounted. Those count for its carrier afterwards. */
uint64_t thread_ticks(const struct thread *thread);
uint32_t scheduling_runnable_count(void);

/* Whether the current thread has an exception pending. */
static inline bool exception_pending(void)
{
    return current_thread->exception != 0;
}
