/* Questions about the objects of one heap, answered in the JSON that docs/heap.md describes. What takes a traversal
 * is worked out when it is first needed. */
#pragma once

#include "analysis/heap/dominators.h"
#include "analysis/heap/names.h"

/* Start with {.graph = graph}. */
struct inspector {
    const struct heap_graph *graph;
    struct dominators dominators;
    uint32_t *first_referrers, *referrers, *instance_counts;
    object_number *first_children, *next_siblings; /* in the dominator tree */
};

void inspector_free(struct inspector *inspector);

uint64_t inspector_retained(struct inspector *inspector, object_number object);
/* 0 if there is none but the roots as a whole. */
object_number inspector_dominator(struct inspector *inspector, object_number object);
/* The first object that it dominates directly, or 0; `next_siblings` leads to the others. */
object_number inspector_first_child(struct inspector *inspector, object_number parent);
/* The live objects that refer to it, weakly too; each once. */
const object_number *inspector_referrers(struct inspector *inspector, object_number object, size_t *count);
/* How many of a class's own instances are live. */
uint32_t inspector_instance_count(struct inspector *inspector, object_number class);

/* The object that a user means by 0x1f8, Class@0x1f8, Class.staticField, or a class's name: its instance that retains
 * most. 0, with a problem, if there is none. */
object_number inspector_find(struct inspector *inspector, const char *words, struct problem *problem);

/* NULL unless the object is a boxed primitive. */
const struct graph_field *inspector_box_field(const struct heap_graph *graph, object_number object);
/* `id`, `class`, `bytes` and where they apply `length`, `text`, `text_length` (if it is cut), `boxed` and `constant`.
 */
json_t *inspector_mention(const struct heap_graph *graph, object_number object);
/* The value of a field or element of that type, for any type but a reference. */
json_t *inspector_primitive(uint64_t bits, char type);

/* The `width` objects that retain most directly below `parent`, or below the roots for 0, each with its `children` to
 * `depth` levels in all. */
json_t *inspector_dominators(struct inspector *inspector, object_number parent, size_t width, size_t depth);
/* With its fields or first `width` elements, and its first `width` referrers. */
json_t *inspector_object(struct inspector *inspector, object_number object, size_t width);
/* The steps of a shortest path from a root, one that needs no frame if there is any. Empty for a dead object. */
json_t *inspector_path(const struct heap_graph *graph, object_number object);
