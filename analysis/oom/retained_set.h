/* What a suspect holds. */
#pragma once

#include "analysis/oom/suspects.h"

enum shape { SHAPE_OTHER, SHAPE_QUEUE, SHAPE_BLOCKING_QUEUE, SHAPE_CLEANER };

struct retained_set {
    struct buffer members; /* object_number, parents first */
    uint64_t objects, heap_bytes, largest_bytes, threads, loaders;
    object_number pile;   /* where its objects gather: a list's array, a map's table, the first link of a chain */
    object_number loader; /* one that it keeps from being unloaded, or 0 */
    enum shape shape;     /* of what lies between the holder and the pile */
};

/* The caller frees the members. */
struct retained_set retained_set_of(const struct ownership *ownership, const struct suspects *suspects,
                                    const struct suspect *suspect);

/* The classes that take most of its bytes, as an array of `class`, `instances` and `bytes`. */
json_t *retained_set_classes(const struct retained_set *retained, const struct heap_graph *graph);
/* The loaders that it pins, by their class: an array of `class`, `instances`, `classes`, `metaspace_bytes`, and the
 * `path` to one. */
json_t *retained_set_loaders(const struct ownership *ownership, const struct suspects *suspects,
                             const struct suspect *suspect);
