/* Files that travel to nodes as blobs, and are laid out there under one directory as they are here under "/".
 *
 * They are cut into pieces, each a blob of pairs of frames: an absolute path, and bytes to append to that file. A path
 * that ends in a slash is a directory's. No recording uses these blobs, so they belong in a scratch store. */
#pragma once

#include "cluster/network/peer.h"

#define CARGO_BYTES_LIMIT (UINT64_C(2) << 30)

/* Start with the store set, and the rest zero. */
struct cargo {
    struct store *store;
    struct buffer pieces; /* their ids, in order */

    struct buffer piece;
    struct blob_set paths; /* the hashes of those that it has */
    uint64_t bytes;
};

/* Adds a file, or a directory with all that is in it, and follows links. `path` is absolute, and has no "..". What does
 * not exist is passed over, as on a class path. So is what `is_wanted` rejects, unless that is NULL. */
bool cargo_add(struct cargo *cargo, const char *path, bool (*is_wanted)(const char *path), struct problem *problem);
/* Without what is in it. */
void cargo_add_directory(struct cargo *cargo, const char *path);
/* Stores the last piece. */
bool cargo_finish(struct cargo *cargo, struct problem *problem);
void cargo_free(struct cargo *cargo);

/* Replaces the content of `content` with a blob of the peer's, which is checked against its hash. */
bool cargo_fetch(struct peer *peer, const struct blob_id *id, struct buffer *content, struct problem *problem);
bool cargo_unload(struct peer *peer, struct span pieces, const char *directory, struct problem *problem);
