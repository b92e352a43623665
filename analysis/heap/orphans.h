/* What the roots that a dump lacks would have to hold, for none of its objects to be garbage. */
#pragma once

#include "analysis/heap/graph.h"

/* Appends the object_number of each. For a graph whose live objects are marked. */
void orphans_find(const struct heap_graph *graph, struct buffer *orphans);
