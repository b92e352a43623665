/* Continuations: runs of the interpreter that can stop halfway, with their frames in the heap, and go on elsewhere. */
#pragma once

#include "vm/threads/thread.h"

/* One that is running. */
struct continuation {
    const jref *object;             /* a root */
    const struct activation *below; /* its thread's innermost when it began */
    uint32_t locks_below;           /* how many of its thread's locks are not its own */
    uint32_t critical_sections;     /* Continuation.pin, less unpin */
    bool is_virtual_thread, is_frozen;
    struct continuation *outer;
};

/* Why one cannot be frozen, as the library numbers the reasons. */
enum pinning { NOT_PINNED = 0, PINNED_BY_CRITICAL_SECTION = 2, PINNED_BY_NATIVE_FRAME = 3, PINNED_BY_MONITOR = 4 };

/* Starts a jdk.internal.vm.Continuation on the current thread, or goes on with it. True if it is frozen again; false if
 * it has ended, perhaps with an exception pending. */
bool continuation_run(const jref *object, bool is_virtual_thread);

/* For the current thread's continuations, from the innermost out to the one with this scope; with null, the innermost.
 */
enum pinning continuation_pinning(jref scope);

/* Moves the frames of the innermost one, which is not pinned, to the heap. The caller then returns to the interpreter
 * at once, as if it had thrown. When the frames are thawed the thread's `resume` runs, and then they go on as if the
 * caller had returned 0. False, with OutOfMemoryError pending, if there is no room. */
bool continuation_freeze(void);
