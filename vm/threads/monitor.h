/* Java monitors. An uncontended one is its owner's slot in the object's header; queues exist only while in use. */
#pragma once

#include "vm/inspect/locks.h"
#include "vm/threads/thread.h"

/* In an object's state; see monitor.c. */
enum { HAS_QUEUES = 1 << (OBJECT_MONITOR_BITS - 1), LOCK_BITS = (2 * HAS_QUEUES - 1) << OBJECT_COLLECTOR_BITS };

/* Enters it if that needs no waiting. Never collects. */
bool monitor_try_enter(jref object, union value *frame);
/* May block, and so collect. `frame` is the Java frame that will hold the lock, NULL for C code. */
void monitor_enter(jref object, union value *frame);
/* For the running Java frame, after monitor_try_enter has failed. A virtual thread may be frozen instead of blocking:
 * see continuation_freeze. */
void monitor_enter_or_unmount(jref object);
/* False, with nothing thrown, if this thread does not hold it. Never collects. */
bool monitor_exit(jref object);
/* Leaves the locks that `frame` still holds, and returns how many. */
uint32_t monitor_exit_frame(const union value *frame);
/* The same if that is exactly `count` locks, which is 0 or 1; otherwise false, with nothing changed. */
bool monitor_try_exit_frame(uint32_t count, const union value *frame);

/* As Object.wait, notify and notifyAll, with their exceptions. The first, too, may freeze a virtual thread. */
void monitor_wait(jref object, int64_t timeout_nanos);
void monitor_notify(jref object, bool all);
/* Ends the Object.wait of an unmounted virtual thread without a notification. Never collects. */
void monitor_wake_unmounted(struct thread *waiter);
