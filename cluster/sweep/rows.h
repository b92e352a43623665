/* A sweep's results as rows: one JSON object for each configuration, with its runs pooled.
 *
 * Runs on unlike hardware or with unlike outcomes are not pooled, so a configuration may have several rows. */
#pragma once

#include "cluster/sweep/result_table.h"

#include <stdio.h>

/* The names of a row's plain values, in order; NULL past the end. Each row has them all, be it as null. */
const char *rows_column(size_t index);

/* An array, in the order of the configurations. Cells that have no result yet are left out. */
json_t *rows_of_ledger(const struct result_table *results);

/* How many rows from `first` on are of its recording. */
size_t rows_count_of_recording(const json_t *rows, size_t first);
bool rows_have_unlike_hardware(const json_t *rows);

/* Null for a number that is not finite, which JSON does not have. */
json_t *rows_real(double number);

void rows_write_csv(const json_t *rows, FILE *stream);

/* The mean of a sample, and how far its 95% confidence interval reaches to each side: NAN for a sample of one. */
struct estimate {
    double mean, margin;
};

struct estimate rows_estimate(const double *sample, size_t count);
