/* One bump space as a whole heap. */
#include "vm/gc/spaces/single_space.h"

#include "vm/gc/flags.h"
#include "vm/gc/policy.h"

struct bump_space single_space MACHINE_STATE;
static size_t maximum MACHINE_STATE;

void single_space_create_part(size_t divisor)
{
    single_space = bump_space_at(ARENA_HEAP_START, gc_flags.initial_heap / divisor);
    maximum = gc_flags.max_heap / divisor;
    policy_create(bump_capacity(&single_space), maximum);
}

void single_space_create(void)
{
    single_space_create_part(1);
}

void single_space_resize(size_t before_bytes)
{
    bump_resize(&single_space, policy_capacity(before_bytes, bump_used(&single_space), bump_capacity(&single_space)));
}

struct extent single_space_allocate(size_t least, size_t most, bool collected)
{
    if (collected)
        bump_grow_for(&single_space, least);
    return bump_take(&single_space, least, most);
}

void single_space_give_back(struct extent unused)
{
    bump_give_back(&single_space, unused);
}

uint32_t single_space_describe(struct heap_pool *pools)
{
    pools[0] = bump_pool(&single_space, collector->pool, maximum);
    return 1;
}

bool single_space_holds(struct extent extent)
{
    return bump_holds(&single_space, extent);
}
