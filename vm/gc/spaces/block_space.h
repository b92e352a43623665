/* Immix's space: blocks of lines. Small objects are bumped into runs of free lines, others into free blocks.
 *
 * A line is free if the last collection marked none of its words, so MARKS stays set between collections. */
#pragma once

#include "vm/gc/spaces/bump_space.h"

enum { BLOCK_BYTES = 32 << 10, LINE_BYTES = 256, BLOCK_LINES = BLOCK_BYTES / LINE_BYTES };

enum block_state { BLOCK_FREE, BLOCK_RECYCLABLE, BLOCK_IN_USE };

struct block_space {
    struct bump_space range; /* no block from its top on is in use */
    uint8_t *states;         /* enum block_state */
    uint8_t *live_lines;     /* after the last collection; 0 for a block that was free then */
    size_t used_bytes, taken_blocks;

    struct extent hole, overflow; /* where small objects go, and those that do not fit there */
    uintptr_t line_cursor;        /* no hole lies before it */
    size_t free_cursor;           /* nor any free block before this one */
};

void block_space_create(struct block_space *space, size_t initial_bytes, size_t maximum_bytes);

static inline size_t block_of(const struct block_space *space, uintptr_t address)
{
    return (address - space->range.start) / BLOCK_BYTES;
}

static inline size_t block_space_free_blocks(const struct block_space *space)
{
    return bump_capacity(&space->range) / BLOCK_BYTES - space->taken_blocks;
}

/* From `least` to `most` bytes, leaving at least `spare` blocks free; or the empty extent. */
struct extent block_space_take(struct block_space *space, size_t least, size_t most, size_t spare);
/* As a collector's `allocate` and `holds`. */
struct extent block_space_allocate(struct block_space *space, size_t least, size_t most, bool collected);
bool block_space_holds(const struct block_space *space, struct extent extent);
void block_space_give_back(struct block_space *space, struct extent unused);

/* Before marking. Until the sweep, block_space_take gives out only blocks that are free now. */
void block_space_begin_collection(struct block_space *space);
/* If no mark has been cleared since the last sweep, it can pass over the blocks that were full then. */
void block_space_sweep(struct block_space *space, bool marks_have_stuck);

/* Whether the free blocks in a row would hold so many bytes. */
bool block_space_has_run(const struct block_space *space, size_t bytes);
