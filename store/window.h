/* The part of a run that a recording has, and its portable checkpoints. A *cut* recording begins at the first of those.
 *
 * A checkpoint is stored as pieces, each the one blob of a chunk that has no events. Nothing here needs the store. */
#pragma once

#include "store/chunk.h"
#include "store/recording.pb-c.h"

/* NULL for a recording that begins with its run. */
const Checkpoint *window_start(const Summary *summary);
uint64_t window_first_tick(const Summary *summary);
uint64_t window_first_millis(const Summary *summary);

/* A source of its chunks, but for `fetch`. */
struct chunk_source window_source(const Summary *summary);

/* Whether its checkpoints lie within it, and in order. */
bool window_is_sound(const Summary *summary);

/* The recording as if it had been cut at the last checkpoint that is no later than `tick`. It points into `summary`. */
Summary window_from(const Summary *summary, uint64_t tick);

/* Reads a checkpoint's pieces in turn. Start with {source, checkpoint}. */
struct piece_reader {
    struct chunk_source *source;
    const Checkpoint *checkpoint;
    uint64_t chunks_read;
    struct open_chunk chunk;
    struct buffer piece; /* empty after the last */
};

bool piece_reader_next(struct piece_reader *reader, struct problem *problem);
void piece_reader_free(struct piece_reader *reader);
