/* Memory that a heap could do without: copies of equal strings, and collections that are empty or mostly room. */
#pragma once

#include "analysis/heap/graph.h"

#include <jansson.h>

enum { WASTE_TEXT_CHARS = 80 }; /* of a string, at most, are reported */

/* The document that docs/heap.md describes, with at most `most_rows` rows of each kind. */
json_t *waste_report(const struct heap_graph *graph, size_t most_rows);
