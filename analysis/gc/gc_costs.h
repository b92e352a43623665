/* What the collector cost in a window of one replay: exact counters, times by the cost model, and times by the host's
 * clocks. A process has one. */
#pragma once

#include "base/bytes.h"
#include "base/processor_counters.h"
#include "vm/observer.h"

#include <jansson.h>

/* It must be among the replayer's. `counters` has a descriptor or -1 for each of the processor's. */
struct observer *gc_costs_observer(const int counters[PROCESSOR_COUNTER_COUNT]);
/* Where the window begins: before the machine is created, or while it is paused. It takes over the requests, a struct
 * request_span for each of those in the window. */
void gc_costs_begin(bool has_machine, struct buffer requests);
/* Where it ends: the figures that docs/sweeps.md lists. */
json_t *gc_costs_end(void);
