/* From a heap, and what is known of its past, to the report of `reprise oom`. docs/memory.md describes its fields. */
#pragma once

#include "analysis/oom/more_heap.h"
#include "analysis/oom/provenance.h"

enum area { AREA_NONE, AREA_HEAP, AREA_METASPACE, AREA_DIRECT, AREA_THREADS, AREA_STACK };

struct evidence {
    const struct ownership *ownership;
    const struct history *history;         /* its last census is the ownership's */
    enum area area;                        /* that ran out; AREA_NONE if none is known to have */
    const char *message;                   /* of the error, or NULL */
    uint32_t thread;                       /* that failed: its place in the graph, from 1; or 0 */
    uint64_t limit_bytes, requested_bytes; /* -Xmx, and the allocation that failed; 0 if they are not known */
    const struct provenance *provenance;   /* NULL for a dump */
    struct more_heap *trial;               /* NULL if there can be none */
};

/* The area that an OutOfMemoryError's message names. */
enum area diagnosis_area(const char *message);

/* Whether the first suspect is growing, and lacks stacks that a closer look at the run might find. */
bool diagnosis_lacks_stacks(const struct evidence *evidence);

/* If memory ran out and the first two suspects both grew only towards the end, the censuses cannot tell them apart:
 * this is then the tick from which to take them again. Otherwise 0. */
uint64_t diagnosis_late_onset(const struct evidence *evidence);

/* Runs the trial, if there is one. */
json_t *diagnosis_report(const struct evidence *evidence);

/* The report for a dump. */
json_t *diagnosis_of_dump(const struct heap_graph *graph);
