/* The adaptive size policy of HotSpot's Parallel collector: what it learns from each collection, and what follows for
 * the survivor spaces, for tenuring, for full collections and for giving up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In a minor collection, once it is known what stays young and what is promoted. Sets generations.wanted_survivor, and
 * returns the next tenuring threshold. */
uint32_t ergonomics_after_minor(size_t surviving_bytes, size_t promoted_bytes, bool overflowed);

/* In a full collection that has compacted the heap. */
void ergonomics_after_full(bool was_for_allocation);

/* Whether the promotions of the next minor collection are likely not to fit into the old generation as it is. */
bool ergonomics_wants_full(void);

/* A collector's `is_thrashing`. */
bool ergonomics_is_thrashing(void);
