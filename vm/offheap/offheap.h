/* Memory outside the Java heap that Java holds addresses of: Unsafe.allocateMemory, and mapped files. */
#pragma once

#include "vm/arena/arena.h"
#include "vm/arena/pool.h"
#include "vm/offheap/shared_memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As malloc, realloc and free, with zeroed memory at deterministic addresses; 0 when there is no room. */
int64_t offheap_allocate(size_t size);
int64_t offheap_resize(int64_t address, size_t size);
void offheap_free(int64_t address);

extern struct pool offheap_pool;

struct archive;
/* One into such a block, or NULL. */
void offheap_transfer_pointer(struct archive *archive, char **pointer);

static inline bool offheap_is_allocated(int64_t address, size_t length)
{
    uintptr_t start = (uintptr_t)address;
    return start >= ARENA_OFFHEAP_START && start <= offheap_pool.top && length <= offheap_pool.top - start;
}

/* Allocated, and out of native code's reach: no access needs the world. */
static inline bool offheap_is_private(int64_t address, size_t length)
{
    return offheap_is_allocated(address, length) &&
           !(shared_memory_includes_offheap && shared_memory_includes(address, length));
}

/* The rest of offheap_access and offheap_commit, in mapping.c. */
void *offheap_access_mapped(int64_t address, size_t length, bool write);
bool offheap_commit_mapped(const void *start, size_t length);

/* The only way from an address that Java supplied to a pointer. Brings in the pages of a mapped file through the world.
 * Returns NULL with InternalError pending for a range that is not Java's; collects only then. Write through the
 * pointer, and call offheap_commit, before the next access: so for a copy, ask for the source first. */
static inline void *offheap_access(int64_t address, size_t length, bool write)
{
    if (__builtin_expect(offheap_is_private(address, length), 1))
        return (void *)address;
    return offheap_access_mapped(address, length, write);
}

/* Passes bytes that were just written on to the mapped file or the shared memory that they stand for, if any. False as
 * for offheap_access. */
static inline bool offheap_commit(const void *start, size_t length)
{
    if (start == shared_memory_unwritten)
        return shared_memory_commit(length);
    return (uintptr_t)start - ARENA_MAPPED_START >= ARENA_MAPPED_SIZE || offheap_commit_mapped(start, length);
}

/* Where the 8 bytes at an address can be read with no more ado, or NULL. */
const void *offheap_word(int64_t address);

/* The same for text that ends in a zero byte, in memory from offheap_allocate. */
const char *offheap_text(int64_t address);
/* Copies to an address that Java supplied; `bytes` may be the world's output. False as for offheap_access. */
bool offheap_store(int64_t address, const void *bytes, size_t length);
/* Throws the InternalError for a bad address, and returns NULL. */
void *offheap_fault(void);

/* Without CHANGE_followed_mappings, writes back shared mappings: before others could look, and at the exit. */
void offheap_flush_mappings(void);
