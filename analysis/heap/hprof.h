/* Heap dumps in HPROF, both ways. */
#pragma once

#include "analysis/heap/graph.h"

/* Whether a file starts as a dump or as gzip does. */
bool hprof_is_likely(int descriptor);

/* Reads a dump, gzipped or not, from a file or a pipe: the file's `number`th, from 1. Of a truncated one it reads all
 * whole objects, and sets graph->dump.cut_offset. Nothing in it is trusted: a failure names the offset of the fault,
 * and `name` as the file. Free the graph either way. */
bool hprof_read_file(int descriptor, const char *name, uint32_t number, struct heap_graph *graph,
                     struct problem *problem);
/* The same for a plain file in memory, which must outlive the graph. */
bool hprof_read_bytes(struct span bytes, const char *name, uint32_t number, struct heap_graph *graph,
                      struct problem *problem);

/* Writes the live objects of a graph, in one pass and with no system call but write. `millis` is the time since 1970
 * that the file is to bear. Returns its size; or 0, with errno set. */
uint64_t hprof_write(const struct heap_graph *graph, int descriptor, uint64_t millis, int gzip_level);
