/* Walking a pool's blocks, which lie one after another up to its top, and never change their size. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pool_block {
    uintptr_t start, end;
    uintptr_t next; /* where the one after it starts, or will */
    bool is_in_use;
};

/* Where the first one starts in a pool that begins at this address. */
uintptr_t pool_first_block(uintptr_t pool_start);
struct pool_block pool_block_at(uintptr_t start);
