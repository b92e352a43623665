/* The machine's rolling digest. */
#include "vm/world/digest.h"

#include "vm/archive.h"
#include "vm/inspect/heap.h"
#include "vm/machine.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t digest MACHINE_STATE;

void digest_add_bytes(const void *bytes, size_t length)
{
    digest = XXH3_64bits_withSeed(bytes, length, digest);
}

void digest_add(uint64_t word)
{
    digest_add_bytes(&word, sizeof word);
}

/* Allocations are counted where they happen, which is too often to hash each. */
uint64_t machine_digest(void)
{
    uint64_t counts[] = {heap_allocation_count(), machine_tick()};
    return XXH3_64bits_withSeed(counts, sizeof counts, digest);
}

ARCHIVE_PART(digest)
{
    ARCHIVE_NUMBER(archive, digest);
}
