/* A stored recording with checkpoints that a replay has taken since, and perhaps cut at one. The store is not changed.
 */
#pragma once

#include "store/store.h"

/* A replay writes them to a file: for each checkpoint its pieces, and then where it is. Only these two are for a
 * confined process. */
bool amendment_write_piece(int file, struct span piece);
/* `checkpoint` needs only its instant and its position. NULL takes back the pieces since the last. */
bool amendment_write_end(int file, const Checkpoint *checkpoint);

struct amended {
    struct chunk_source source;
    struct recording recording; /* it points into this, and into the original */

    struct stored_chunks stored;
    Summary summary;
    int file;
    struct buffer pieces, added, checkpoints;
    uint64_t cut_offset; /* what the first chunk loses */
};

/* With `is_cut` it begins at the last checkpoint, old or new, that is no later than `tick`, if there is one; and it
 * then has an id of its own. `file` may be forged, and stays the caller's. Do not move `amended`, and free it either
 * way. */
bool amended_open(struct amended *amended, struct store *store, const struct recording *original, int file, bool is_cut,
                  uint64_t tick, struct problem *problem);
void amended_free(struct amended *amended);

/* Adds the new checkpoints of one that is not cut to the original, which is no longer being recorded. */
bool amended_store(struct amended *amended, struct problem *problem);
