/* Portable checkpoints: a machine's state in the terms of the JVM, from which any later build can go on, under any
 * collector. A snapshot, in contrast, is a copy of one build's memory. */
#pragma once

#include "vm/world/world.h"

/* Each piece costs the store a commit, and so a wait for the disk. */
enum { PORTABLE_PIECE_BYTES = 4 << 20 };

/* Takes a checkpoint piece by piece, and says whether it could. */
struct portable_sink {
    bool (*put)(struct portable_sink *sink, const void *piece, size_t length);
};

struct portable_source {
    /* The next piece, valid until the next call; an empty one at the end, or if there is a fault. */
    struct world_bytes (*take)(struct portable_source *source);
    uint64_t length; /* of them all */
};

/* For a machine that machine_pause_at has paused. NULL, or in a few words why it cannot be saved at this instant, which
 * is mostly that a thread is in the middle of loading a class. Valid until the next call. Takes time by the thread. */
const char *portable_obstacle(void);

/* NULL, or why it could not. Leaves no trace that the program could notice. */
const char *portable_save(struct portable_sink *sink);
