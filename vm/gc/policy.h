/* The decisions that experiments vary: sizes and tenuring. HotSpot's rules answer, unless the host lent a policy. */
#pragma once

#include "vm/include/reprise_policy.h"

#include <stdbool.h>

/* The bounds of the space that policy_capacity sizes. */
void policy_create(size_t initial_bytes, size_t maximum_bytes);

/* In a pause that has just collected the space, which held `before_bytes`: its new capacity, a multiple of a chunk. */
size_t policy_capacity(size_t before_bytes, size_t live_bytes, size_t capacity_bytes);

/* The capacity at which the space has room for `bytes` more; the same as before if it is at its maximum. */
size_t policy_grow(size_t capacity_bytes, size_t bytes);

uint32_t policy_tenuring_threshold(const uint64_t bytes_by_age[REPRISE_AGE_LIMIT], size_t survivor_capacity);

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
