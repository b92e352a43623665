/* Segregated free lists over a bump pointer. Blocks are never merged: address space is plentiful, and a large free
 * block gives its pages back. */
#include "vm/arena/pool.h"

#include "vm/arena/arena.h"
#include "vm/arena/failure.h"
#include "vm/arena/pool_blocks.h"

#include <string.h>

enum {
    HEADER_BYTES = 8,
    BLOCK_ALIGNMENT = 16,
    SMALL_CLASSES = 16, /* multiples of 16 bytes; after them come four classes to each power of two */
    SMALL_LIMIT_LOG = 8,
    DISCARD_BYTES = 256 * 1024,
    DECLARE_STEP = 1 << 20,
    BLOCK_IN_USE = 0x600db10c,
    FREED_FILLER = 0xdd,
};

struct block_header {
    uint32_t size_class, mark;
};

static struct pool metadata MACHINE_STATE = POOL_OVER(ARENA_METADATA_START, ARENA_METADATA_SIZE);
static struct pool code MACHINE_STATE = POOL_OVER(ARENA_CODE_START, ARENA_CODE_SIZE);

static uint32_t size_class_of(size_t size)
{
    size_t last = size + HEADER_BYTES - 1;
    if (last < 1 << SMALL_LIMIT_LOG)
        return (uint32_t)(last / BLOCK_ALIGNMENT);
    uint32_t log = 63 - (uint32_t)__builtin_clzl(last);
    return SMALL_CLASSES + (log - SMALL_LIMIT_LOG) * 4 + (uint32_t)(last >> (log - 2) & 3);
}

static size_t capacity_of(uint32_t size_class)
{
    if (size_class < SMALL_CLASSES)
        return (size_t)(size_class + 1) * BLOCK_ALIGNMENT - HEADER_BYTES;
    uint32_t step = size_class - SMALL_CLASSES;
    return ((size_t)(5 + step % 4) << (SMALL_LIMIT_LOG - 2 + step / 4)) - HEADER_BYTES;
}

static struct block_header *header_of(void *block)
{
    struct block_header *header = (struct block_header *)block - 1;
    if (header->mark != BLOCK_IN_USE || header->size_class >= POOL_SIZE_CLASSES)
        machine_fail("memory at %p was freed twice, never allocated, or overwritten", block);
    return header;
}

uintptr_t pool_first_block(uintptr_t pool_start)
{
    return align_up(pool_start + HEADER_BYTES, BLOCK_ALIGNMENT);
}

struct pool_block pool_block_at(uintptr_t start)
{
    const struct block_header *header = (const struct block_header *)start - 1;
    if (header->size_class >= POOL_SIZE_CLASSES || (header->mark && header->mark != BLOCK_IN_USE))
        machine_fail("the memory before %p was overwritten", (void *)start);
    uintptr_t end = start + capacity_of(header->size_class);
    return (struct pool_block){start, end, pool_first_block(end), header->mark == BLOCK_IN_USE};
}

static void *carve(struct pool *pool, size_t capacity)
{
    uintptr_t block = align_up(pool->top + HEADER_BYTES, BLOCK_ALIGNMENT);
    if (block + capacity > pool->end)
        return NULL;
    if (block + capacity > align_up(pool->top, DECLARE_STEP))
        arena_use((void *)pool->top, block + capacity - pool->top);
    pool->top = block + capacity;
    return (void *)block;
}

/* Has ASan watch part of a block. The other pools are the program's, which may read what it likes. Going back to a
 * snapshot unpoisons only the pages that have been written since, so the part is filled. */
static void guard(const struct pool *pool, void *block, size_t from, size_t capacity, int filler)
{
#ifdef UNDER_ASAN
    if ((pool == &metadata || pool == &code) && capacity < DISCARD_BYTES)
        __asan_poison_memory_region(memset((char *)block + from, filler, capacity - from), capacity - from);
#else
    (void)pool, (void)block, (void)from, (void)capacity, (void)filler;
#endif
}

static void unguard(void *block, size_t capacity)
{
    UNPOISON(block, capacity < DISCARD_BYTES ? capacity : 0);
}

void *pool_allocate(struct pool *pool, size_t size)
{
    if (size > ARENA_OFFHEAP_SIZE)
        return NULL;
    uint32_t size_class = size_class_of(size);
    size_t capacity = capacity_of(size_class);
    void **block = pool->free_blocks[size_class];
    if (block) {
        unguard(block, capacity);
        pool->free_blocks[size_class] = *block;
        memset(block, 0, capacity < DISCARD_BYTES ? capacity : sizeof *block);
        if (capacity >= DISCARD_BYTES)
            arena_use(block, capacity);
    } else {
        block = carve(pool, capacity);
        if (!block)
            return NULL;
    }
    ((struct block_header *)block)[-1] = (struct block_header){size_class, BLOCK_IN_USE};
    guard(pool, block, size, capacity, 0);
    return block;
}

void pool_free(struct pool *pool, void *block)
{
    if (!block)
        return;
    struct block_header *header = header_of(block);
    size_t capacity = capacity_of(header->size_class);
    header->mark = 0;
    unguard(block, capacity);
    if (capacity >= DISCARD_BYTES)
        arena_discard((void **)block + 1, capacity - sizeof(void *));
    *(void **)block = pool->free_blocks[header->size_class];
    pool->free_blocks[header->size_class] = block;
    guard(pool, block, sizeof(void *), capacity, FREED_FILLER);
}

void *pool_resize(struct pool *pool, void *block, size_t size)
{
    if (!block)
        return pool_allocate(pool, size);
    uint32_t size_class = header_of(block)->size_class;
    size_t capacity = capacity_of(size_class);
    unguard(block, capacity);
    if (size <= capacity && size_class_of(size) == size_class) {
        memset((char *)block + size, 0, capacity - size);
        guard(pool, block, size, capacity, 0);
        return block;
    }
    void *moved = pool_allocate(pool, size);
    if (moved) {
        memcpy(moved, block, size < capacity ? size : capacity);
        pool_free(pool, block);
    }
    return moved;
}

void *meta_resize(void *block, size_t size)
{
    void *resized = pool_resize(&metadata, block, size);
    if (!resized)
        machine_fail("the program's classes need more than the %lu MB that there are for metadata",
                     (unsigned long)ARENA_METADATA_SIZE >> 20);
    return resized;
}

void *meta_allocate(size_t size)
{
    return meta_resize(NULL, size);
}

void *meta_copy(const void *bytes, size_t size)
{
    void *copy = meta_allocate(size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *code_allocate(size_t size)
{
    void *block = pool_allocate(&code, size);
    if (!block)
        machine_fail("the program's methods need more than the %lu MB that there are for translated code",
                     (unsigned long)ARENA_CODE_SIZE >> 20);
    return block;
}

void meta_free(void *block)
{
    pool_free((uintptr_t)block < ARENA_METADATA_START ? &code : &metadata, block);
}

static void visit_blocks(const struct pool *pool, uintptr_t start, block_visitor visit)
{
    for (struct pool_block block = {.next = pool_first_block(start)}; block.next < pool->top;) {
        block = pool_block_at(block.next);
        if (block.is_in_use)
            visit((void *)block.start);
    }
}

void meta_visit_blocks(block_visitor visit)
{
    visit_blocks(&code, ARENA_CODE_START, visit);
    visit_blocks(&metadata, ARENA_METADATA_START, visit);
}
