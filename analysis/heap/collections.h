/* The JDK's lists, sets, queues and maps in a heap graph. */
#pragma once

#include "analysis/heap/graph.h"

struct collection_kind;

struct java_collection {
    const struct collection_kind *kind; /* NULL if the object is none that is known */
    object_number store;                /* itself, or the map in which a set keeps its elements */
    object_number array;                /* of its elements or buckets; or 0 */
    uint32_t size;
    uint32_t slots_needed; /* in an array that was made for just so many */
    bool is_map;
};

/* NULL if its instances are none. */
const struct collection_kind *collections_kind_of(const struct heap_graph *graph, object_number class);
struct java_collection collections_describe(const struct heap_graph *graph, object_number object,
                                            const struct collection_kind *kind);

struct collection_entry {
    object_number key, value; /* only `key` for what is no map */
};

/* Appends a struct collection_entry for each element, in the order of iteration. */
void collections_list(const struct heap_graph *graph, const struct java_collection *collection, struct buffer *entries);
