/* The full collection of a heap of regions. */
#pragma once

#include "vm/gc/collector.h"

/* In a pause: marks everything. The marks stay, with their counts. */
void region_compactor_mark(const struct collection_request *request);

/* In a pause: marks everything, and slides it into the lowest regions, humongous objects too. All are then old and
 * settled, with clear marks, and the free regions are one run. */
void region_compactor_run(const struct collection_request *request);
