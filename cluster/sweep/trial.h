/* One replay of a cell in one heap, as a process `reprise measure`. Whatever becomes of it, it yields a report. */
#pragma once

#include "cluster/child.h"
#include "cluster/sweep/plan.h"

#include <jansson.h>

struct trial {
    struct child child; /* read it when its output is ready */
    uint64_t heap_bytes;
    double deadline;
};

/* The store has the cell's recording, and gets a copy of its policy. */
bool trial_start(struct trial *trial, const char *store_directory, const struct cell *cell, uint64_t heap_bytes,
                 double timeout_seconds, struct problem *problem);
/* Ends it first if it `is_late`. */
json_t *trial_finish(struct trial *trial, bool is_late);
