/* Naming blobs, and sets of their names. */
#include "store/blob.h"

#include "base/problem.h"

#include <nettle/sha2.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct blob_id blob_id_of(struct span content)
{
    struct blob_id id;
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, content.length, content.data);
    sha256_digest(&context, sizeof id.bytes, id.bytes);
    return id;
}

static int compare_ids(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct blob_id));
}

bool blob_set_has(const struct blob_set *set, const struct blob_id *id)
{
    return tfind(id, &set->tree, compare_ids) != NULL;
}

bool blob_set_add(struct blob_set *set, const struct blob_id *id)
{
    if (blob_set_has(set, id))
        return false;
    struct blob_id *copy = problem_require_memory(malloc(sizeof *copy));
    *copy = *id;
    problem_require_memory(tsearch(copy, &set->tree, compare_ids));
    set->count++;
    return true;
}

void blob_set_remove(struct blob_set *set, const struct blob_id *id)
{
    void **node = tfind(id, &set->tree, compare_ids);
    if (!node)
        return;
    void *copy = *node;
    tdelete(id, &set->tree, compare_ids);
    free(copy);
    set->count--;
}

void blob_set_free(struct blob_set *set)
{
    tdestroy(set->tree, free);
    *set = (struct blob_set){0};
}
