/* Runs cells in processes on this computer, as many at once as its processors and its memory allow. */
#pragma once

#include "cluster/sweep/result_table.h"

/* Each job takes two of the 1,024 descriptors that a process usually has. */
enum { EXECUTOR_JOB_LIMIT = 500 };

struct local_executor_options {
    const char *store_directory; /* it has the recordings */
    size_t jobs;
    void (*advanced)(const struct result_table *results); /* told after each cell, and each second; may be NULL */
};

/* Runs those cells of `range` that have no result, after any search that they need, and stores each result at once.
 * It fails if it is interrupted or cannot store one; a cell's own failure is a result. */
bool local_executor_run(struct result_table *results, struct cell_range range,
                        const struct local_executor_options *options, struct problem *problem);
