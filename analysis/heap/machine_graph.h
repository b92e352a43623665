/* The heap of the machine as a graph. */
#pragma once

#include "analysis/heap/graph.h"
#include "vm/inspect/values.h"

/* The machine must be paused, or in a callback at which it could collect. It is not changed. The graph has every class
 * and every object that can be reached, by weak references too. */
void machine_graph_build(struct heap_graph *graph);

/* An object's number in the graph that was built last; 0 if it is not in it. */
object_number machine_graph_find(const struct heap_graph *graph, jref object);
/* And back. */
jref machine_graph_reference(const struct heap_graph *graph, object_number object);
/* The running thread's place among a graph's, from 1; or 0 if it has ended. */
uint32_t machine_graph_current_thread(void);
