/* The bump space. */
#include "vm/gc/spaces/bump_space.h"

#include "vm/gc/policy.h"
#include "vm/gc/spaces/side_tables.h"

enum { DECLARE_STEP_BYTES = 4 * CHUNK_BYTES, HUGE_PAGE_BYTES = 2 << 20, SMALL_SPACE_BYTES = 4 << 20 };

struct bump_space bump_space_at(uintptr_t start, size_t capacity)
{
    return (struct bump_space){.start = start, .top = start, .end = start + capacity, .declared = start};
}

void bump_prepare(struct bump_space *space, size_t bytes)
{
    uintptr_t wanted = size_min(align_up(space->top + bytes, DECLARE_STEP_BYTES), space->end);
    if (wanted <= space->declared)
        return;
    /* Faults on small pages would cost more than filling them, but a small program should stay small. */
    uintptr_t huge_start = align_up(size_max(space->declared, space->start + SMALL_SPACE_BYTES), HUGE_PAGE_BYTES);
    if (huge_start < wanted)
        arena_prefer_huge_pages((void *)huge_start, align_up(wanted - huge_start, HUGE_PAGE_BYTES));
    heap_range_use(space->declared, wanted);
    space->declared = wanted;
}

struct extent bump_take(struct bump_space *space, size_t least, size_t most)
{
    if (least > bump_free(space))
        return NO_EXTENT;
    struct extent taken = {space->top, space->top + size_min(most, bump_free(space))};
    if (taken.end > space->declared)
        bump_prepare(space, taken.end - taken.start);
    space->top = taken.end;
    return taken;
}

void bump_cut(struct bump_space *space, uintptr_t top)
{
    heap_range_poison(top, space->top);
    space->top = top;
}

void bump_resize(struct bump_space *space, size_t capacity)
{
    space->end = space->start + align_up(size_max(capacity, bump_used(space)), CHUNK_BYTES);
    if (space->declared > space->end) {
        heap_range_discard(space->end, space->declared);
        space->declared = space->end;
    }
}

void bump_grow_for(struct bump_space *space, size_t bytes)
{
    if (bytes <= bump_free(space))
        return;
    size_t capacity = policy_grow(bump_capacity(space), bytes - bump_free(space));
    if (bump_used(space) + bytes <= capacity)
        bump_resize(space, capacity);
}

struct heap_pool bump_pool(const struct bump_space *space, const char *name, size_t max)
{
    return pool_figures(name, bump_used(space), bump_capacity(space), max);
}
