/* The space of blocks and lines. */
#include "vm/gc/spaces/block_space.h"

#include "vm/gc/object_model.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/spaces/side_tables.h"

#include <string.h>

/* One block in so many is kept from the program, to evacuate into. */
enum { HEADROOM_DIVISOR = 40 };

_Static_assert(LINE_BYTES == 32 * OBJECT_ALIGNMENT, "a line's marks are one uint32_t");

void block_space_create(struct block_space *space, size_t initial_bytes, size_t maximum_bytes)
{
    size_t blocks = maximum_bytes / BLOCK_BYTES;
    arena_use(COLLECTOR_TABLE(uint8_t), 2 * blocks);
    *space = (struct block_space){.range = bump_space_at(ARENA_HEAP_START, initial_bytes),
                                  .states = COLLECTOR_TABLE(uint8_t),
                                  .live_lines = COLLECTOR_TABLE(uint8_t) + blocks,
                                  .line_cursor = UINTPTR_MAX};
}

static uintptr_t block_start(const struct block_space *space, size_t block)
{
    return space->range.start + block * BLOCK_BYTES;
}

static bool line_is_free(uintptr_t line)
{
    return ((const uint32_t *)MARKS)[ref_at(line) / 32] == 0;
}

static bool next_hole(struct block_space *space)
{
    while (space->line_cursor < space->range.top) {
        size_t block = block_of(space, space->line_cursor);
        uintptr_t line = space->line_cursor, end = block_start(space, block + 1);
        space->line_cursor = end;
        if (space->states[block] != BLOCK_RECYCLABLE)
            continue;
        while (line < end && !line_is_free(line))
            line += LINE_BYTES;
        if (line == end)
            continue;
        space->hole = (struct extent){line, line};
        while (space->hole.end < end && line_is_free(space->hole.end))
            space->hole.end += LINE_BYTES;
        space->line_cursor = space->hole.end;
        return true;
    }
    space->line_cursor = UINTPTR_MAX;
    return false;
}

/* How many blocks are free from `first` on, up to `count`. */
static size_t free_run(const struct block_space *space, size_t first, size_t count)
{
    size_t length = 0, blocks = bump_capacity(&space->range) / BLOCK_BYTES;
    while (length < count && first + length < blocks && space->states[first + length] == BLOCK_FREE)
        length++;
    return length;
}

static struct extent claim_blocks(struct block_space *space, size_t first, size_t count)
{
    struct extent claimed = {block_start(space, first), block_start(space, first + count)};
    memset(space->states + first, BLOCK_IN_USE, count);
    space->taken_blocks += count;
    if (claimed.end > space->range.top)
        bump_take(&space->range, claimed.end - space->range.top, claimed.end - space->range.top);
    return claimed;
}

static struct extent take_blocks(struct block_space *space, size_t bytes, size_t spare)
{
    size_t count = align_up(bytes, BLOCK_BYTES) / BLOCK_BYTES, blocks = bump_capacity(&space->range) / BLOCK_BYTES;
    if (count + spare > block_space_free_blocks(space))
        return NO_EXTENT;
    while (space->states[space->free_cursor] != BLOCK_FREE)
        space->free_cursor++;
    for (size_t first = space->free_cursor; first + count <= blocks;) {
        size_t length = free_run(space, first, count);
        if (length == count)
            return claim_blocks(space, first, count);
        const uint8_t *next = memchr(space->states + first + length, BLOCK_FREE, blocks - first - length);
        first = next ? (size_t)(next - space->states) : blocks;
    }
    return NO_EXTENT;
}

/* Going on into the next blocks, where they are free, wastes nothing at the end of this one. */
static bool refill_overflow(struct block_space *space, size_t bytes, size_t spare)
{
    struct extent *overflow = &space->overflow;
    if (overflow->start) {
        size_t next = block_of(space, overflow->end);
        size_t count = align_up(overflow->start + bytes - overflow->end, BLOCK_BYTES) / BLOCK_BYTES;
        if (count + spare <= block_space_free_blocks(space) && free_run(space, next, count) == count) {
            overflow->end = claim_blocks(space, next, count).end;
            return true;
        }
    }
    struct extent fresh = take_blocks(space, bytes, spare);
    if (fresh.start)
        *overflow = fresh;
    return fresh.start;
}

static bool fits(struct extent extent, size_t bytes)
{
    return bytes <= extent.end - extent.start;
}

static struct extent cut(struct block_space *space, struct extent *from, size_t most)
{
    struct extent taken = {from->start, size_min(from->end, from->start + most)};
    from->start = taken.end;
    space->used_bytes += taken.end - taken.start;
    return taken;
}

struct extent block_space_take(struct block_space *space, size_t least, size_t most, size_t spare)
{
    if (least <= LINE_BYTES && !fits(space->hole, least) && !next_hole(space))
        space->hole = take_blocks(space, BLOCK_BYTES, spare);
    if (fits(space->hole, least))
        return cut(space, &space->hole, most);
    if (fits(space->overflow, least) || refill_overflow(space, least, spare))
        return cut(space, &space->overflow, least);
    /* With no free block left, it is worth skipping holes to find one that is long enough. */
    while (least <= BLOCK_BYTES && next_hole(space))
        if (fits(space->hole, least))
            return cut(space, &space->hole, most);
    return NO_EXTENT;
}

struct extent block_space_allocate(struct block_space *space, size_t least, size_t most, bool collected)
{
    size_t capacity = bump_capacity(&space->range);
    struct extent taken = block_space_take(space, least, most, capacity / BLOCK_BYTES / HEADROOM_DIVISOR);
    if (taken.start || !collected)
        return taken;
    bump_resize(&space->range, policy_grow(capacity, size_max(least, capacity / 8)));
    return block_space_take(space, least, most, 0);
}

bool block_space_holds(const struct block_space *space, struct extent extent)
{
    return bump_holds(&space->range, extent) && space->states[block_of(space, extent.start)] != BLOCK_FREE &&
           space->states[block_of(space, extent.end - 1)] != BLOCK_FREE;
}

void block_space_give_back(struct block_space *space, struct extent unused)
{
    if (unused.start == unused.end)
        return;
    space->hole.start = unused.start;
    space->used_bytes -= unused.end - unused.start;
}

void block_space_begin_collection(struct block_space *space)
{
    space->hole = space->overflow = NO_EXTENT;
    space->line_cursor = UINTPTR_MAX;
}

static size_t sweep_block(uintptr_t start)
{
    size_t live_lines = 0;
    for (uintptr_t line = start; line < start + BLOCK_BYTES; line += LINE_BYTES)
        if (line_is_free(line))
            heap_range_poison(line, line + LINE_BYTES);
        else
            live_lines++;
    return live_lines;
}

void block_space_sweep(struct block_space *space, bool marks_have_stuck)
{
    size_t blocks = bump_used(&space->range) / BLOCK_BYTES, top = 0;
    space->used_bytes = space->taken_blocks = 0;
    for (size_t block = 0; block < blocks; block++) {
        size_t lines = BLOCK_LINES;
        if (!marks_have_stuck || space->live_lines[block] < BLOCK_LINES) {
            lines = space->states[block] == BLOCK_FREE ? 0 : sweep_block(block_start(space, block));
            pause_work.swept_bytes += BLOCK_BYTES;
        }
        space->states[block] = !lines ? BLOCK_FREE : lines < BLOCK_LINES ? BLOCK_RECYCLABLE : BLOCK_IN_USE;
        space->live_lines[block] = (uint8_t)lines;
        space->used_bytes += lines * LINE_BYTES;
        space->taken_blocks += lines != 0;
        top = lines ? block + 1 : top;
    }
    space->range.top = block_start(space, top);
    space->hole = space->overflow = NO_EXTENT;
    space->line_cursor = space->range.start;
    space->free_cursor = 0;
}

bool block_space_has_run(const struct block_space *space, size_t bytes)
{
    size_t count = align_up(bytes, BLOCK_BYTES) / BLOCK_BYTES, length = 0;
    for (size_t block = 0; length < count && block < bump_capacity(&space->range) / BLOCK_BYTES; block++)
        length = space->states[block] == BLOCK_FREE ? length + 1 : 0;
    return length == count;
}
