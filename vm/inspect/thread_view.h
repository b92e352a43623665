/* Any live thread by its java.lang.Thread, for reading. Nothing here collects or runs Java.
 *
 * An unmounted virtual thread is only objects in the heap, so its view is a struct thread that is made up for it, with
 * a copy of its frames. That has the state in which a platform thread would wait, or THREAD_UNMOUNTED if it waits only
 * for a carrier; and the id 0 until it has first run. Compare such threads by their objects, never by their addresses.
 * A view holds until the machine runs on. */
#pragma once

#include "vm/inspect/threads.h"

struct thread_view {
    void *memory;
};

/* NULL for null, and for a thread that has not started or has ended. It replaces what `view` showed before. */
const struct thread *thread_view_of(struct thread_view *view, jref object);
void thread_view_free(struct thread_view *view);

#define LOCAL_THREAD_VIEW(name) struct thread_view name __attribute__((cleanup(thread_view_free))) = {0}

/* The same in the caller's memory, for one who restores snapshots meanwhile. */
size_t thread_view_bytes(jref object);
const struct thread *thread_view_in(void *memory, jref object);

/* A copy of all but the frames, which is quicker. False where there is no view. */
bool thread_outline(jref object, struct thread *outline);
