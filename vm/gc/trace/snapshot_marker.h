/* Concurrent marking of a heap of regions, by a snapshot at the beginning: what is reachable then, or is allocated
 * later, ends up marked. */
#pragma once

#include "vm/gc/spaces/regions.h"

/* In a pause. The regions to be collected must have clear marks; what is marked already counts as live, and is not
 * scanned. If it is the whole heap, classes may be unloaded. */
void snapshot_marker_begin(bool is_whole_heap);

/* A collector's `before_store` and `read_weakly`. */
void snapshot_marker_before_store(jref holder, jref *slot, jref value);
void snapshot_marker_keep(jref object);

/* Marks a little. False once only snapshot_marker_finish is left to do. */
bool snapshot_marker_step(void);

/* In a pause. Afterwards region_live_bytes holds. */
void snapshot_marker_finish(void);
void snapshot_marker_abandon(void);
