/* The limit: the cheapest schedules of whole-heap collections, for one who knows when every object dies. */
#pragma once

#include "vm/gc/lifetimes.h"

#include <jansson.h>

/* No schedule is better in both of the first two. */
struct schedule {
    double average_used_bytes; /* over the ticks */
    uint64_t nanos, collections, traced_bytes;
};

/* Among those that collect only at the points, the one for which nanos + price * average_used_bytes is least. The run
 * is from the first point, where it has no garbage, to the last. There are at least two, with different ticks. */
struct schedule limit_best_schedule(const struct lifetime_point *points, size_t count, double price);

/* What docs/sweeps.md lists, for the ticks from `from` to `to`. */
json_t *limit_json(const struct lifetimes *lifetimes, uint64_t from, uint64_t to);

/* The modelled nanoseconds that the `limit` of such a document has for that average; NAN if it has none so small. */
double limit_cost_at(const json_t *curve, double average_used_bytes);
