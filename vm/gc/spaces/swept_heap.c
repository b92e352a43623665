/* One free-list space as a whole heap. */
#include "vm/gc/spaces/swept_heap.h"

#include "vm/gc/flags.h"
#include "vm/gc/policy.h"

struct free_list_space swept_heap MACHINE_STATE;

void swept_heap_create(void)
{
    swept_heap.range = bump_space_at(ARENA_HEAP_START, gc_flags.initial_heap);
    policy_create(gc_flags.initial_heap, gc_flags.max_heap);
}

void swept_heap_sweep(size_t marked_bytes)
{
    free_list_begin_sweep(&swept_heap);
    free_list_sweep(&swept_heap, SIZE_MAX);
    swept_heap.used = marked_bytes;
}

void swept_heap_resize(size_t before_bytes)
{
    bump_resize(&swept_heap.range, policy_capacity(before_bytes, swept_heap.used, bump_capacity(&swept_heap.range)));
}

struct extent swept_heap_allocate(size_t least, size_t most, bool collected)
{
    struct extent taken = free_list_take(&swept_heap, least, most);
    if (taken.start || !collected)
        return taken;
    /* There may be room enough, but in holes that are too small. A step of one object would mean a collection for each.
     */
    bump_grow_for(&swept_heap.range, size_max(least, size_min(bump_capacity(&swept_heap.range) / 8,
                                                              gc_flags.max_heap - bump_used(&swept_heap.range))));
    return free_list_take(&swept_heap, least, most);
}

void swept_heap_give_back(struct extent unused)
{
    free_list_give_back(&swept_heap, unused);
}

uint32_t swept_heap_describe(struct heap_pool *pools)
{
    pools[0] = free_list_pool(&swept_heap, collector->pool, gc_flags.max_heap);
    return 1;
}

bool swept_heap_holds(struct extent extent)
{
    return bump_holds(&swept_heap.range, extent);
}
