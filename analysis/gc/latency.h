/* How long a service's requests would take, with the pauses and with the queue that these cause.
 *
 * A request lasts from the first read on an accepted connection to the last write before the next read. */
#pragma once

#include "analysis/gc/pause_statistics.h"
#include "store/chunk.h"

struct request_span {
    uint64_t first_tick, last_tick;
};

/* Appends one for each that lies between the two ticks, in the order of their starts. */
bool latency_find_requests(struct chunk_source *source, uint64_t from, uint64_t to, struct buffer *requests,
                           struct problem *problem);

/* The state of a run from some tick on. */
struct run_moment {
    uint64_t tick;
    uint64_t stopped_nanos; /* so far, by the collector */
    uint64_t woken_nanos;   /* the recorded time at which the program last stopped being idle */
};

/* Gives each request's latency as the length of a span. The moments are in order, and the first is the run's start. */
void latency_meter(const struct request_span *requests, size_t request_count, const struct run_moment *moments,
                   size_t moment_count, double nanos_a_tick, struct pause_span *latencies);
