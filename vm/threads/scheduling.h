/* Who runs: the runnable threads, blocking and waking, and the machine's stops. */
#pragma once

#include "vm/control/evaluation.h"
#include "vm/inspect/threads.h"
#include "vm/threads/thread.h"

/* Why a thread blocks, and what else may end the wait. */
struct block {
    enum thread_state state;
    struct wait_queue *queue; /* to join, or NULL */
    int descriptor, events;   /* or NO_DESCRIPTOR */
    int64_t timeout_nanos;    /* or NO_TIMEOUT */
    bool absolute;            /* the timeout is a time since 1970 */
};

#define BLOCK(why, ...) ((struct block){.state = (why), .descriptor = NO_DESCRIPTOR, __VA_ARGS__})

/* Runs other threads until this one is woken. */
enum wake_cause scheduling_block(struct block block);
/* Lets a blocked thread go on waiting in another queue, with no timeout. */
void scheduling_requeue(struct thread *thread, enum thread_state state, struct wait_queue *queue);
void scheduling_yield(void);

/* Lets a virtual thread run in place of the current one; and gives the place back, leaving the virtual thread in this
 * state and queue. The slice goes on, and the scheduler is not asked. */
void scheduling_mount(struct thread *thread);
void scheduling_unmount(enum thread_state state, struct wait_queue *queue);

void scheduling_add(struct thread *thread);
/* Leaves an ended thread for good. */
_Noreturn void scheduling_leave(void);
bool scheduling_is_runnable(const struct thread *thread);

/* From here on the scheduler decides, and the world is polled at the end of each slice. */
void scheduling_end_boot(void);
bool scheduling_is_booting(void);

/* The interpreter calls this at the first stop point at or after the clock's stop. */
void scheduling_reach_stop(void);
/* The same before any of the instruction has run, which is where a thread can be reentered. */
void scheduling_reach_trap(void);
void scheduling_end_slice_at(uint64_t tick);
/* Says that an event is about to be recorded, after which even a slice of no ticks can end. */
void scheduling_note_event(void);
void scheduling_pause_at(uint64_t tick);
