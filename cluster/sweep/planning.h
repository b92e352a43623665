/* The runs that a sweep adds to itself as its results come in.
 *
 * Each function looks at all results so far, appends the next round's runs to `experiment->added`, and returns whether
 * there are any. They go by the stored results alone, so a sweep that is started again takes the same steps. */
#pragma once

#include "cluster/sweep/result_table.h"

/* The next configurations of a search. */
bool planning_search(Experiment *experiment, const struct result_table *results);
/* One more run of each configuration that might be the best: a replay, or a run on HotSpot. */
bool planning_measure(Experiment *experiment, const struct result_table *results, bool on_hotspot);
