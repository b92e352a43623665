/* Which blocks from offheap_allocate native code can reach. Nothing here collects. */
#pragma once

#include "vm/arena/pool_blocks.h"

/* Adds the block that an address points into or just past, and returns it. Its `start` is 0 if there is no such block,
 * or if it was shared before. */
struct pool_block shared_blocks_add(uintptr_t address);
void shared_blocks_remove(uintptr_t start);
/* The first that has any byte of a range, or NULL. Valid until one is added or removed. */
const struct pool_block *shared_blocks_find(uintptr_t address, size_t length);
