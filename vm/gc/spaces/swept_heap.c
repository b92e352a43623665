/* One free-list space as a whole heap.
 *
 * Nothing moves, so a few scattered objects could leave no room for a large array. The space may then reach beyond
 * -Xmx, and pays for each page there with an empty one out of its holes: what is limited is memory, not addresses. */
#include "vm/gc/spaces/swept_heap.h"

#include "vm/gc/flags.h"
#include "vm/gc/policy.h"
#include "vm/gc/spaces/side_tables.h"

struct free_list_space swept_heap MACHINE_STATE;

void swept_heap_create(void)
{
    swept_heap.range = bump_space_at(ARENA_HEAP_START, gc_flags.initial_heap);
    policy_create(gc_flags.initial_heap, gc_flags.max_heap);
}

static size_t capacity(void)
{
    return size_min(bump_capacity(&swept_heap.range), gc_flags.max_heap);
}

void swept_heap_sweep(size_t marked_bytes)
{
    free_list_begin_sweep(&swept_heap);
    free_list_sweep(&swept_heap, SIZE_MAX);
    swept_heap.used = marked_bytes;
    bump_resize(&swept_heap.range, capacity());
    free_list_withdraw_pages(&swept_heap, bump_capacity(&swept_heap.range) - capacity());
}

void swept_heap_resize(size_t before_bytes)
{
    bump_resize(&swept_heap.range, policy_capacity(before_bytes, swept_heap.used, capacity()));
}

static void trade_holes_for(size_t bytes)
{
    struct bump_space *range = &swept_heap.range;
    size_t reach = size_max(bump_capacity(range), gc_flags.max_heap);
    size_t wanted = align_up(bump_used(range) + bytes, CHUNK_BYTES);
    if (wanted > reach && wanted - reach <= swept_heap.listed && wanted <= HEAP_LIMIT_BYTES)
        reach += free_list_withdraw_pages(&swept_heap, wanted - reach) / CHUNK_BYTES * CHUNK_BYTES;
    bump_resize(range, reach);
}

struct extent swept_heap_allocate(size_t least, size_t most, bool collected)
{
    struct extent taken = free_list_take(&swept_heap, least, most);
    if (taken.start || !collected)
        return taken;
    /* There may be room enough, but in small holes. A step of one object would mean a collection for each. */
    size_t left = gc_flags.max_heap - size_min(bump_used(&swept_heap.range), gc_flags.max_heap);
    if (least <= left)
        bump_grow_for(&swept_heap.range, size_max(least, size_min(capacity() / 8, left)));
    else
        trade_holes_for(least);
    return free_list_take(&swept_heap, least, most);
}

void swept_heap_give_back(struct extent unused)
{
    free_list_give_back(&swept_heap, unused);
}

uint32_t swept_heap_describe(struct heap_pool *pools)
{
    pools[0] = pool_figures(collector->pool, swept_heap.used, capacity(), gc_flags.max_heap);
    return 1;
}

bool swept_heap_holds(struct extent extent)
{
    return bump_holds(&swept_heap.range, extent);
}
