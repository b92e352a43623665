/* What the collector cost in one replay: exact counters, times by the cost model, and times by the host's clocks. */
#pragma once

#include "base/bytes.h"
#include "vm/observer.h"

#include <jansson.h>

struct host_times {
    double wall, cpu;
};

struct gc_costs {
    struct observer observer;
    struct buffer pauses;                  /* a struct pause_span for each, in modelled nanoseconds */
    struct buffer wall_pauses, cpu_pauses; /* the same as measured, with only their lengths */
    uint64_t promoted_bytes, full_collections, peak_capacity_bytes;
    struct host_times run_start, pause_start, in_pauses;
    double longest_pause_seconds;
};

struct gc_costs gc_costs_observer(void);
/* Just before the machine runs. */
void gc_costs_begin(struct gc_costs *costs);
/* Just after: the figures that docs/experiments.md lists. It uses the observer up. */
json_t *gc_costs_end(struct gc_costs *costs);
