/* Files that travel to nodes as blobs, and are laid out there under one directory as they are here under "/".
 *
 * They are cut into pieces, each a blob of pairs of frames: an absolute path, and bytes to append to that file. A path
 * that ends in a slash is a directory's. No recording uses these blobs, so they belong in a scratch store. */
#pragma once

#include "cluster/network/peer.h"

#define FILE_BUNDLE_BYTES_LIMIT (UINT64_C(2) << 30)

/* Start with the store set, and the rest zero. */
struct file_bundle {
    struct store *store;
    struct buffer pieces; /* their ids, in order */

    struct buffer piece;
    struct blob_set paths; /* the hashes of those that it has */
    uint64_t bytes;
};

/* Adds a file, or a directory with all that is in it, and follows links. `path` is absolute, and has no "..". What does
 * not exist is passed over, as on a class path. So is what `is_wanted` rejects, unless that is NULL. */
bool file_bundle_add(struct file_bundle *bundle, const char *path, bool (*is_wanted)(const char *path),
                     struct problem *problem);
/* Without what is in it. */
void file_bundle_add_directory(struct file_bundle *bundle, const char *path);
/* Stores the last piece. */
bool file_bundle_finish(struct file_bundle *bundle, struct problem *problem);
void file_bundle_free(struct file_bundle *bundle);

/* Replaces the content of `content` with a blob of the peer's, which is checked against its hash. */
bool file_bundle_fetch(struct peer *peer, const struct blob_id *id, struct buffer *content, struct problem *problem);
bool file_bundle_unpack(struct peer *peer, struct span pieces, const char *directory, struct problem *problem);
