/* Immix's trace of a block space, which evacuates as it marks for as long as free blocks last. */
#pragma once

#include "vm/gc/spaces/block_space.h"

enum block_scope {
    BLOCKS_ALL,
    BLOCKS_ALL_WITH_STARTS, /* also keeps STARTS, and cleans the cards, for minor collections */
    BLOCKS_UNMARKED,        /* a minor collection: what is marked is old, and its dirty cards are roots */
};

/* In a pause: traces and sweeps. */
void block_tracer_run(struct block_space *blocks, const struct collection_request *request, enum block_scope scope);
