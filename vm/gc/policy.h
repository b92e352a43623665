/* The decisions that experiments vary: sizes, tenuring, and what to collect when. HotSpot's rules answer, unless the
 * host lent a policy. */
#pragma once

#include "vm/include/reprise_policy.h"

#include <stdbool.h>

/* The bounds of the space that policy_capacity sizes. */
void policy_create(size_t initial_bytes, size_t maximum_bytes);

/* In a pause that has just collected the space, which held `before_bytes`: its new capacity, a multiple of a chunk. */
size_t policy_capacity(size_t before_bytes, size_t live_bytes, size_t capacity_bytes);

/* The capacity at which the space has room for `bytes` more; the same as before if it is at its maximum. */
size_t policy_grow(size_t capacity_bytes, size_t bytes);

enum { THRESHOLD_BY_TARGET = UINT16_MAX };

/* `own` is the collector's choice, or leaves that to TargetSurvivorRatio. */
uint32_t policy_tenuring_threshold(const uint64_t bytes_by_age[REPRISE_AGE_LIMIT], size_t survivor_capacity,
                                   uint32_t own);

/* In a minor collection: the size of Eden that a lent policy wants, from a chunk to `maximum_bytes`; or else 0. */
size_t policy_nursery(size_t nursery_bytes, size_t maximum_bytes, size_t survived_bytes);

/* The collection that a lent policy wants now. */
enum reprise_collection policy_collection(void);
/* Whether a lent policy takes these decisions from the collector. */
bool policy_begins_cycles(void);
bool policy_sets_capacity(void);
bool policy_ranks_regions(void);

/* A lent policy's priority for evacuating the region, or else the collector's own. */
double policy_region_priority(const struct reprise_region *region, double own);

/* An average that forgets, with a margin of three deviations, for the promotion guarantee. All zero is the empty one.
 */
struct padded_average {
    double average, deviation;
    uint32_t samples;
};

void padded_average_add(struct padded_average *average, size_t sample);
size_t padded_average_bound(const struct padded_average *average);

/* Whether a soft reference that was last read so long ago keeps its referent, with this much of the heap unused. */
bool policy_keeps_soft_reference(uint64_t idle_nanos, size_t free_bytes);
