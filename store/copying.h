/* Copying a recording between two stores, in pieces that stay compressed.
 *
 * A copy starts as an incomplete recording without events. Its chunks arrive in order, unseen until a summary that
 * counts them arrives too. So it is sound at every commit, any step may be repeated, and a broken copy can go on.
 *
 * "Chunks" are two frames for each: its compressed events, and the ids of its blobs. "Blobs" are two frames for each:
 * its id, and its compressed content. Both may be forged. */
#pragma once

#include "store/store.h"

/* The recording that has exactly this id. */
bool copying_find(struct store *store, struct span id, struct recording_key *key, struct problem *problem);

/* The giving side. Appends the chunks from `first` on and before `end`: one, and more while they and all their blobs
 * stay within `budget` bytes. */
bool copying_read_chunks(struct store *store, const struct recording_key *key, uint64_t first, uint64_t end,
                         size_t budget, struct buffer *chunks, struct problem *problem);
/* Fails if they are more than `limit` bytes. */
bool copying_read_blobs(struct store *store, struct span ids, size_t limit, struct buffer *blobs,
                        struct problem *problem);

/* The taking side. Creates the copy unless it is there, and says how many chunks it has. */
bool copying_begin(struct store *store, struct span id, const char *name, const Launch *launch, uint64_t *chunk_count,
                   struct problem *problem);
/* Appends those of `ids` whose blobs the store lacks. */
bool copying_list_missing(struct store *store, struct span ids, struct buffer *missing, struct problem *problem);
/* In one transaction: adds the chunks from `first` on, the blobs that they need and the store lacks, and `summary`,
 * unless it is NULL or older than the copy's own. `first_of_all` is the first chunk that the original has. */
bool copying_write(struct store *store, const struct recording_key *key, uint64_t first, uint64_t first_of_all,
                   struct span chunks, struct span blobs, const Summary *summary, struct problem *problem);

/* Stores a content that no recording uses, and gives its name. */
bool copying_keep_blob(struct store *store, struct span content, struct blob_id *id, struct problem *problem);
