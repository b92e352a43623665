/* The dominator tree of a heap: an object dominates those that every path from the roots reaches only through it, and
 * so retains their bytes. Weak edges do not count. */
#pragma once

#include "analysis/heap/graph.h"

/* By object. Both are 0 for one that is not live. */
struct dominators {
    object_number *parents; /* the immediate dominator; 0 if there is none but the roots as a whole */
    uint64_t *retained;     /* bytes, its own included; at 0, those of all live objects */
};

struct dominators dominators_find(const struct heap_graph *graph);
void dominators_free(struct dominators *dominators);
