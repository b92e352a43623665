/* Fits the prices of vm/gc/costs.h to measured replays, and tests them on recordings that the fit has not seen. */
#pragma once

#include "vm/gc/costs.h"

#include <stddef.h>

/* One configuration. Times are CPU time in nanoseconds. */
struct cost_sample {
    size_t recording; /* the samples of one are together */
    double collector[WORK_KINDS], program[WORK_KINDS];
    double measured_nanos, measured_gc_nanos;
};

struct prices {
    double nanos[WORK_KINDS];
};

/* Leaves out the samples of one recording; SIZE_MAX is none. Work that no sample has keeps its usual price. */
struct prices cost_fit(const struct cost_sample *samples, size_t count, size_t left_out);

/* Of one recording. Each is NAN if there are too few samples for it. */
struct cost_errors {
    double rank_correlation;     /* Spearman's, of the whole time */
    double gc_error, time_error; /* medians, as shares of what was measured */
};

struct cost_errors cost_fit_errors(const struct cost_sample *samples, size_t count, const struct prices *prices);

/* Of those that are numbers, which it sorts; NAN if none is. */
double cost_fit_median(double *values, size_t count);
