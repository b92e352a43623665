/* The memory behind Unsafe.allocateMemory. */
#include "vm/offheap/offheap.h"

#include "vm/archive.h"
#include "vm/objects/exception.h"
#include "vm/revision.h"

#include <string.h>

struct pool offheap_pool MACHINE_STATE = POOL_OVER(ARENA_OFFHEAP_START, ARENA_OFFHEAP_SIZE);

enum { BLOCK_ALIGNMENT = 16 };

static bool could_be_block(int64_t address)
{
    return address > (int64_t)ARENA_OFFHEAP_START && address % BLOCK_ALIGNMENT == 0 && offheap_is_allocated(address, 1);
}

int64_t offheap_allocate(size_t size)
{
    return size < ARENA_OFFHEAP_SIZE ? (int64_t)pool_allocate(&offheap_pool, size) : 0;
}

int64_t offheap_resize(int64_t address, size_t size)
{
    if (size >= ARENA_OFFHEAP_SIZE || (address && !could_be_block(address)))
        return 0;
    shared_memory_withdraw(address, true);
    return (int64_t)pool_resize(&offheap_pool, (void *)address, size);
}

void offheap_free(int64_t address)
{
    if (could_be_block(address)) {
        shared_memory_withdraw(address, false);
        pool_free(&offheap_pool, (void *)address);
    } else if (address) {
        offheap_fault();
    }
}

void *offheap_fault(void)
{
    throw_new("java/lang/InternalError", "a fault occurred in an unsafe memory access operation");
    return NULL;
}

const char *offheap_text(int64_t address)
{
    if (offheap_is_allocated(address, 1) && memchr((void *)address, 0, offheap_pool.top - (uintptr_t)address))
        return (const char *)address;
    return offheap_fault();
}

bool offheap_store(int64_t address, const void *bytes, size_t length)
{
    if (length == 0)
        return true;
    if (offheap_is_private(address, length) ||
        (offheap_is_allocated(address, length) && !revision_has(CHANGE_followed_native_memory))) {
        memcpy((void *)address, bytes, length);
        return true;
    }
    /* Bringing in a mapped page asks the world, which would overwrite its last output. */
    void *copy = meta_copy(bytes, length);
    void *target = offheap_access(address, length, true);
    if (target)
        memcpy(target, copy, length);
    meta_free(copy);
    return target && offheap_commit(target, length);
}

/* Java has these addresses, and the pool's own words decide those to come. */
ARCHIVE_PART(offheap)
{
    size_t used = archive_below(archive, offheap_pool.top - ARENA_OFFHEAP_START, ARENA_OFFHEAP_SIZE + 1);
    offheap_pool.top = ARENA_OFFHEAP_START + used;
    for (size_t i = 0; i < POOL_SIZE_CLASSES; i++) {
        uintptr_t block = (uintptr_t)offheap_pool.free_blocks[i];
        block = archive_below(archive, block ? block - ARENA_OFFHEAP_START : 0, used + 1);
        offheap_pool.free_blocks[i] = block ? (void *)(ARENA_OFFHEAP_START + block) : NULL;
    }
    if (archive_is_reading(archive))
        arena_use((void *)ARENA_OFFHEAP_START, used);
    archive_sparse(archive, (void *)ARENA_OFFHEAP_START, used);
}

void offheap_transfer_pointer(struct archive *archive, char **pointer)
{
    uint64_t offset =
        archive_below(archive, *pointer ? (uintptr_t)*pointer - ARENA_OFFHEAP_START : 0, ARENA_OFFHEAP_SIZE);
    *pointer = offset ? (char *)(ARENA_OFFHEAP_START + offset) : NULL;
}
