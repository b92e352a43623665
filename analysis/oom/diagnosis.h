/* From a heap, and what is known of its past, to the report of `reprise oom`. docs/heap.md describes its fields. */
#pragma once

#include "analysis/oom/evidence.h"

struct diagnosis {
    const struct evidence *evidence;
    enum area area; /* where the suspects in the heap were looked for */
    struct suspects suspects;
    struct buffer findings; /* struct oom_finding */
    bool is_huge_allocation;
};

/* The area that an OutOfMemoryError's message names. */
enum area diagnosis_area(const char *message);

/* If memory ran out and the first two suspects both grew only towards the end, the censuses cannot tell them apart:
 * this is then the tick from which to take them again. Otherwise 0. */
uint64_t diagnosis_late_onset(const struct evidence *evidence);

void diagnosis_create(struct diagnosis *diagnosis, const struct evidence *evidence);
void diagnosis_free(struct diagnosis *diagnosis);

/* Whether probes all through the run might find a stack that is lacking, or a read that would change the verdict. */
bool diagnosis_needs_more_probes(const struct diagnosis *diagnosis);
/* Whether another pass should count calls, which this then chooses. */
bool diagnosis_choose_calls(const struct diagnosis *diagnosis);

/* Runs the trial, or the rest of the recording, if there is one. */
json_t *diagnosis_report(struct diagnosis *diagnosis);

/* The report for a dump. */
json_t *diagnosis_of_dump(const struct heap_graph *graph);
