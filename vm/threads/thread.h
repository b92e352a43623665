/* Java threads. They are the VM's own: each has a Java stack and a C stack in the STACKS arena, and one runs at a time.
 *
 * C code is never preempted. Another thread can run only where this one runs Java or blocks. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/objects/roots.h"
#include "vm/threads/thread_account.h"

struct activation;
struct class;

enum thread_state {
    THREAD_RUNNABLE,
    THREAD_BLOCKED,  /* entering the monitor of `blocker` */
    THREAD_WAITING,  /* in Object.wait on `blocker` */
    THREAD_PARKED,   /* in Unsafe.park */
    THREAD_SLEEPING, /* in Thread.sleep */
    THREAD_IN_WORLD, /* for a descriptor or a time; Java calls this runnable */
    THREAD_IN_VM,    /* in a wait_queue of the VM's, such as a class's initialisation; Java calls this runnable */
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

struct thread {
    jref exception; /* pending, or null */
    jref object;    /* the java.lang.Thread */
    jref blocker;
    jref stop_request; /* from Thread.stop */
    uint32_t id;       /* from 1 in the order of starting, never used again; what the three interfaces call it */
    uint32_t slot;     /* marks its locks; used again after it ends */
    enum thread_state state;
    bool daemon, timed, park_permit, suspended;
    bool exception_came_through; /* it left Java frames and is pending in C, so observers have heard of it */

    struct activation *activation; /* the innermost run of the interpreter, or NULL */
    union value *stack_base, *stack_limit;
    VECTOR(struct held_lock) locks;
    struct local_root *saved_roots;
    void *saved_c_stack;
    void *stacks;
    void (*start)(void), (*body)(void);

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

struct thread *thread_in_slot(uint32_t slot);

/* How many ticks it has run. */
uint64_t thread_ticks(const struct thread *thread);

/* How many may be alive at once. */
enum { THREAD_LIMIT = 32768 };

/* Makes the thread that boots the machine; `start` must not return. False if its stack is too large. */
bool thread_create_first(void (*start)(void));
/* Makes a java.lang.Thread stand for the current thread. */
void thread_adopt_object(jref object);
/* Ends the current thread as Java sees it: reports its pending exception, and releases those who join it. */
void thread_retire_object(void);
/* Starts a thread for this object, which runs `body`; or throws OutOfMemoryError. */
void thread_start(jref object, void (*body)(void));
/* Blocks until all other threads are daemons. */
void thread_outlive_others(void);
/* Stores the state in Thread.threadStatus. */
void thread_publish_state(const struct thread *thread);
void thread_visit_roots(struct thread *thread, root_visitor visit, void *context);

/* Wakes a thread whose `interrupted` field has been set. */
void thread_interrupt(struct thread *thread);
bool thread_is_interrupted(void);
/* Clears the field and throws InterruptedException, whose message may be NULL. Returns whether anything was thrown. */
bool thread_throw_if_interrupted(const char *message);
/* Throws what Thread.stop asked for, if anything. */
void thread_deliver_stop(void);

enum { NO_TIMEOUT = -1, NO_DESCRIPTOR = -1 };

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
