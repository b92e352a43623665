/* Objects by the name of their class. */
#pragma once

#include "analysis/heap/graph.h"
#include "base/key_map.h"

#include <jansson.h>

/* All zero is the empty one. It outlasts the graphs that went into it. */
struct histogram {
    struct buffer rows;
    struct key_map by_name;
};

/* Negative amounts make it a difference. */
void histogram_add(struct histogram *histogram, const char *class_name, int64_t instances, int64_t bytes);
/* Adds the live objects, or all, times `sign`. */
void histogram_add_graph(struct histogram *histogram, const struct heap_graph *graph, bool all, int sign);

/* At most `limit` rows that are not zero, of `class`, `instances` and `bytes`, the most bytes first. Frees it. */
json_t *histogram_finish(struct histogram *histogram, size_t limit);

/* For counting some of a graph's objects: an array by class, which histogram_add_shares frees. */
struct class_share {
    int64_t instances, bytes;
};

struct class_share *histogram_shares(const struct heap_graph *graph);
void histogram_add_shares(struct histogram *histogram, const struct heap_graph *graph, struct class_share *shares);

static inline void histogram_count(struct class_share *shares, const struct heap_graph *graph, object_number object)
{
    shares[graph_class_number(graph, object)].instances++;
    shares[graph_class_number(graph, object)].bytes += (int64_t)graph_bytes(graph, object);
}
