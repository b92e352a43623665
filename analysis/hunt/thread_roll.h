/* The views of all live threads at once, the unmounted virtual ones too. A roll holds until the machine runs on. */
#pragma once

#include "base/bytes.h"
#include "base/key_map.h"
#include "vm/inspect/thread_view.h"

struct roll_entry {
    const struct thread *thread;
    struct thread_view view;
};

/* All zero is one that is yet to be taken. That searches the heap, so it is put off until the first use. */
struct thread_roll {
    struct buffer entries;
    struct key_map runners; /* for analysis/hunt/obstacles.c: from a future to the thread that runs its task */
    bool has_runners;
};

/* An array of struct roll_entry, in the order of thread_objects_find. */
const struct buffer *thread_roll_entries(struct thread_roll *roll);
void thread_roll_free(struct thread_roll *roll);

#define LOCAL_THREAD_ROLL(name) struct thread_roll name __attribute__((cleanup(thread_roll_free))) = {0}
