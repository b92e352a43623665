/* What is expected lies in one buffer, at the address modulo its size. It needs no tags: where two addresses meet, the
 * expectation is wrong, and the world corrects it like any other. */
#include "vm/offheap/followed_memory.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/bindings.h"
#include "vm/offheap/mapping.h"
#include "vm/offheap/offheap.h"
#include "vm/offheap/shared_blocks.h"
#include "vm/world/digest.h"

#include <string.h>
#include <sys/param.h>

enum {
    EXPECTED_BYTES = 64 << 20,
    WORD_BYTES = sizeof(uint64_t),
    LINE_BYTES = 256,
    /* After so many bytes in sequence, the rest of each page is asked for at once. */
    LONG_RUN_BYTES = 1024,
    RUN_REGION_SHIFT = 20,
    RUN_COUNT = 16,
};

/* News that came in the order of addresses. A loop may go through several buffers, so each region has its own. */
struct run {
    uintptr_t start, end;
};

static char *expected MACHINE_STATE;
static struct run runs[RUN_COUNT] MACHINE_STATE;

void followed_memory_begin(void)
{
    if (!expected && !(expected = (char *)offheap_allocate(EXPECTED_BYTES)))
        machine_fail("there is no room outside the heap to follow native code's memory");
}

static char *expected_at(uintptr_t address)
{
    return expected + address % EXPECTED_BYTES;
}

static size_t bytes_in_page(uintptr_t address, size_t length)
{
    return MIN(length, PAGE_BYTES - address % PAGE_BYTES);
}

void followed_memory_expect(uintptr_t address, const void *bytes, size_t length)
{
    for (size_t done = 0, size; done < MIN(length, (size_t)EXPECTED_BYTES); done += size) {
        size = bytes_in_page(address + done, length - done);
        /* Pages of zeros then cost no memory. */
        if (memcmp(expected_at(address + done), (const char *)bytes + done, size) != 0)
            memmove(expected_at(address + done), (const char *)bytes + done, size);
    }
}

void followed_memory_guess(uintptr_t address, void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((char *)bytes)[i] = *expected_at(address + i);
}

const void *followed_memory_word(uintptr_t address)
{
    struct world *world = host_bindings.world;
    uint64_t word;
    if (bytes_in_page(address, sizeof word) < sizeof word || !world->mapping_holds)
        return NULL;
    memcpy(&word, expected_at(address), sizeof word);
    return world->mapping_holds(world, WORLD_NATIVE_MEMORY, (int64_t)address, word) ? expected_at(address) : NULL;
}

static struct world_call call_about(enum world_operation operation, uintptr_t address, size_t length)
{
    return (struct world_call){.operation = operation,
                               .arguments = {WORLD_NATIVE_MEMORY, (int64_t)address, (int64_t)length},
                               .inputs = {{expected_at(address), length}}};
}

/* For a range within a page. An event for each word would be slow, so it asks for more; but little beside native code's
 * own memory, where the secrets of the whole process may lie. */
static bool refresh(uintptr_t address, size_t length)
{
    struct run *run = &runs[(address >> RUN_REGION_SHIFT) % RUN_COUNT];
    const struct pool_block *block = shared_blocks_find(address, length);
    size_t unit = block ? LINE_BYTES : WORD_BYTES;
    uintptr_t start = address - address % unit, end = align_up(address + length, unit);
    bool continues = start <= run->end + LINE_BYTES && end > run->end;
    if (continues && run->end - run->start >= LONG_RUN_BYTES)
        end = align_up(end, PAGE_BYTES);
    if (block) {
        start = MAX(start, MIN(block->start, address));
        end = MIN(end, MAX(block->end, address + length));
    }
    struct world_call call = call_about(WORLD_map_refresh, start, end - start);
    if (!mapping_take_news(&call))
        return false;
    if (call.output.length)
        *run = (struct run){continues ? run->start : start, end};
    return true;
}

bool followed_memory_read(uintptr_t address, void *bytes, size_t length)
{
    for (size_t done = 0, size; done < length; done += size) {
        size = bytes_in_page(address + done, length - done);
        if (!(length <= WORD_BYTES && followed_memory_word(address + done)) && !refresh(address + done, size))
            return false;
        memcpy((char *)bytes + done, expected_at(address + done), size);
    }
    return true;
}

bool followed_memory_write(uintptr_t address, const void *bytes, size_t length)
{
    digest_add(address);
    followed_memory_expect(address, bytes, length);
    struct world_call call = call_about(WORLD_map_store, address, length);
    call.inputs[0].data = bytes;
    return world_perform_quietly(&call) >= 0;
}

bool followed_memory_exchange(uintptr_t address, const void *replacement, void *found, size_t length)
{
    digest_add(address);
    struct world_call call = call_about(WORLD_map_exchange, address, length);
    call.inputs[0].data = found;
    call.inputs[1] = (struct world_bytes){replacement, length};
    if (!mapping_take_news(&call))
        return false;
    followed_memory_expect(address, call.result == 0 ? replacement : found, length);
    return true;
}

ARCHIVE_PART(followed_memory)
{
    offheap_transfer_pointer(archive, &expected);
    for (struct run *run = runs; run < runs + RUN_COUNT; run++) {
        ARCHIVE_NUMBER(archive, run->start);
        ARCHIVE_NUMBER(archive, run->end);
    }
}
