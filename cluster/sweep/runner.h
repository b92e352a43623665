/* Runs cells in processes on this computer, as many at once as its processors and its memory allow. */
#pragma once

#include "cluster/sweep/ledger.h"

/* Each job takes two of the 1,024 descriptors that a process usually has. */
enum { RUNNER_JOB_LIMIT = 500 };

struct runner_options {
    const char *store_directory; /* it has the recordings */
    size_t jobs;
    void (*advanced)(const struct ledger *ledger); /* told after each cell, and each second; may be NULL */
};

/* Runs those cells of `range` that have no result, after any search that they need, and stores each result at once.
 * It fails if it is interrupted or cannot store one; a cell's own failure is a result. */
bool runner_run(struct ledger *ledger, struct cell_range range, const struct runner_options *options,
                struct problem *problem);
