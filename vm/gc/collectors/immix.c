/* immix: mark-region collection (Blackburn and McKinley, 2008). It frees by the line, and while it marks it
 * evacuates the blocks that were emptiest after the last collection. vm/gc/trace/block_tracer.c does both. */
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/trace/block_tracer.h"

static struct block_space space MACHINE_STATE;

static void create(void)
{
    block_space_create(&space, gc_flags.initial_heap, gc_flags.max_heap);
    policy_create(gc_flags.initial_heap, gc_flags.max_heap);
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    return block_space_allocate(&space, least, most, collected);
}

static void give_back(struct extent unused)
{
    block_space_give_back(&space, unused);
}

static void collect(const struct collection_request *request)
{
    pause_begin_full(request);
    size_t before = space.used_bytes;
    block_tracer_run(&space, request, BLOCKS_ALL);
    bump_resize(&space.range, policy_capacity(before, space.used_bytes, bump_capacity(&space.range)));
    pause_end();
}

static uint32_t describe(struct heap_pool *pools)
{
    pools[0] = pool_figures(collector->pool, space.used_bytes, bump_capacity(&space.range), gc_flags.max_heap);
    return 1;
}

static bool holds(struct extent extent)
{
    return block_space_holds(&space, extent);
}

const struct collector immix_collector = {
    .name = "immix",
    .title = "Immix",
    .managers = {"Immix"},
    .pool = "Immix Heap",
    .create = create,
    .allocate = allocate,
    .give_back = give_back,
    .collect = collect,
    .describe = describe,
    .holds = holds,
};
