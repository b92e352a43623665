/* One replay of a cell in one heap, as a process `reprise measure`; or without a heap, `reprise limit`. Whatever
 * becomes of it, it yields a report. */
#pragma once

#include "base/child.h"
#include "cluster/sweep/cells.h"

#include <jansson.h>

struct measurement {
    struct child child; /* read it when its output is ready */
    uint64_t heap_bytes;
    double deadline;
};

/* The store has the cell's recording, and gets a copy of its policy. `heap_bytes` is 0 for the limit. */
bool measurement_start(struct measurement *trial, const char *store_directory, const Experiment *experiment,
                       const struct cell *cell, uint64_t heap_bytes, struct problem *problem);
/* Ends it first if it `is_late`. */
json_t *measurement_finish(struct measurement *trial, bool is_late);
