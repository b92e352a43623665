/* Blobs: contents that recordings share, named by their hash. */
#pragma once

#include "base/bytes.h"

/* SHA-256, since a recording from someone else must not be able to take the name of another content. Of such hashes it
 * is the one that processors have instructions for. */
struct blob_id {
    uint8_t bytes[32];
};

struct blob_id blob_id_of(struct span content);

static inline size_t blob_id_count(struct span ids)
{
    return ids.length / sizeof(struct blob_id);
}

static inline const struct blob_id *blob_id_at(struct span ids, size_t index)
{
    return (const struct blob_id *)ids.data + index;
}

/* All zero is the empty set. */
struct blob_set {
    void *tree;
    size_t count;
};

/* False if it was there already. */
bool blob_set_add(struct blob_set *set, const struct blob_id *id);
bool blob_set_has(const struct blob_set *set, const struct blob_id *id);
void blob_set_remove(struct blob_set *set, const struct blob_id *id);
void blob_set_free(struct blob_set *set);
