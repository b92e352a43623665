/* Unmounted virtual threads in a dump that has their objects, but no record of them or of what their frames hold, as
 * those of HotSpot 21 are. */
#pragma once

#include "analysis/heap/graph.h"

/* What a virtual thread was started to run, without an executor's wrappers; 0 if it is no virtual thread. */
object_number frozen_threads_task(const struct heap_graph *graph, object_number thread);

/* Adds them as threads without frames, and what those must hold as ROOT_FROZEN. For a graph whose live objects are
 * marked; true if they must be marked again. */
bool frozen_threads_recover(struct heap_graph *graph);
