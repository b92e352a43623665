/* Virtual threads. The class library schedules them; the machine mounts them, and unmounts those that wait for a
 * monitor. */
#pragma once

#include "vm/threads/thread.h"

/* Mounts the virtual thread whose continuation this is on the current thread, and runs it until it is frozen or ends.
 */
void virtual_thread_run(const jref *continuation);

/* Has the next virtual thread that this carrier would mount yield instead, before it has run at all. */
void virtual_thread_postpone(uint32_t carrier);

/* If the current thread is a virtual one that may leave its carrier now, this freezes it, as continuation_freeze does.
 * It then waits in that state and queue, and `resume` runs when it is mounted again; the library may do so early. If
 * not, nothing has changed. May collect. */
bool virtual_thread_unmount(enum thread_state state, struct wait_queue *queue, int64_t timeout_nanos,
                            void (*resume)(void));

/* Takes an unmounted thread out of its queue, and has the library mount it again. Never collects. */
void virtual_thread_unblock(struct thread *thread);
/* Blocks until there are such threads, and returns them as the library's list. */
jref virtual_thread_take_unblocked(void);
