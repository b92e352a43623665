/* The shared blocks in the order of their addresses, and an index that leads from any address to its block. */
#include "vm/offheap/shared_blocks.h"

#include "vm/archive.h"
#include "vm/offheap/offheap.h"

#include <string.h>

enum { LANDMARK_DISTANCE = 1024 };

static VECTOR(struct pool_block) shared MACHINE_STATE;

/* The starts of some blocks, from which to walk to the others. It grows only when asked, so most programs have none. */
static VECTOR(uintptr_t) landmarks MACHINE_STATE;

static uintptr_t landmark_before(uintptr_t address)
{
    if (!landmarks.count)
        vector_push(&landmarks, pool_first_block(ARENA_OFFHEAP_START));
    uint32_t low = 0;
    for (uint32_t high = landmarks.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(landmarks.items[middle] <= address ? &low : &high) = middle;
    }
    return landmarks.items[low];
}

static struct pool_block block_around(uintptr_t address)
{
    struct pool_block block = pool_block_at(landmark_before(address));
    while (block.next <= address) {
        block = pool_block_at(block.next);
        if (block.start >= landmarks.items[landmarks.count - 1] + LANDMARK_DISTANCE)
            vector_push(&landmarks, block.start);
    }
    return block;
}

/* The place of the first shared block that ends after an address. */
static uint32_t place_of(uintptr_t address)
{
    uint32_t low = 0;
    for (uint32_t high = shared.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (shared.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct pool_block *shared_blocks_find(uintptr_t address, size_t length)
{
    uint32_t place = place_of(address);
    return place < shared.count && shared.items[place].start < address + length ? &shared.items[place] : NULL;
}

struct pool_block shared_blocks_add(uintptr_t address)
{
    if (address < pool_first_block(ARENA_OFFHEAP_START) || address > offheap_pool.top || shared_blocks_find(address, 1))
        return (struct pool_block){0};
    struct pool_block block = block_around(address);
    if (!block.is_in_use || shared_blocks_find(block.start, 1))
        return (struct pool_block){0};
    uint32_t place = place_of(block.start);
    vector_push(&shared, block);
    memmove(shared.items + place + 1, shared.items + place, (shared.count - 1 - place) * sizeof block);
    shared_memory_includes_offheap = true;
    return shared.items[place] = block;
}

void shared_blocks_remove(uintptr_t start)
{
    if (!shared_blocks_find(start, 1))
        return;
    uint32_t place = place_of(start);
    memmove(shared.items + place, shared.items + place + 1, (--shared.count - place) * sizeof *shared.items);
    shared_memory_includes_offheap = shared.count > 0;
}

ARCHIVE_PART(shared_blocks)
{
    ARCHIVE_EACH(archive, block, &shared)
    {
        ARCHIVE_NUMBER(archive, block->start);
        ARCHIVE_NUMBER(archive, block->end);
        ARCHIVE_NUMBER(archive, block->next);
        ARCHIVE_NUMBER(archive, block->is_in_use);
    }
}
