/* Java works on copies that the world hands out. */
#include "vm/offheap/shared_memory.h"

#include "vm/arena/text.h"
#include "vm/offheap/offheap.h"
#include "vm/world/answers.h"

#include <string.h>
#include <sys/param.h>

bool shared_memory_includes_offheap MACHINE_STATE;

static struct {
    bool has_begun;
    char *copies[2];
    uint32_t newest;
    int64_t unwritten_address; /* where the newest copy has yet to go, or 0 */
    size_t unwritten_length;
} shared MACHINE_STATE;

void shared_memory_begin(void)
{
    shared.has_begun = true;
}

void shared_memory_notice(const void *bytes, size_t length)
{
    for (size_t at = 0; at + sizeof(int64_t) <= length && !shared_memory_includes_offheap; at += sizeof(int64_t)) {
        int64_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        shared_memory_includes_offheap = offheap_is_allocated(word, 0);
    }
}

void shared_memory_flush(void)
{
    if (!shared.unwritten_address)
        return;
    const char *bytes = shared.copies[shared.newest];
    shared_memory_notice(bytes, shared.unwritten_length);
    world_perform(&(struct world_call){.operation = WORLD_memory_write,
                                       .arguments = {shared.unwritten_address},
                                       .inputs = {{bytes, shared.unwritten_length}}});
    shared.unwritten_address = 0;
}

static bool fetch(int64_t address, size_t length, char *copy)
{
    for (size_t done = 0, size; done < length; done += size) {
        size = MIN(length - done, (size_t)WORLD_TRANSFER_LIMIT);
        struct world_call call = {.operation = WORLD_memory_read,
                                  .arguments = {address + (int64_t)done, (int64_t)size}};
        if (world_perform(&call) < 0)
            return false;
        world_take_answer(&call, copy + done, size);
    }
    return true;
}

void *shared_memory_access(int64_t address, size_t length, bool write)
{
    bool is_offheap = offheap_is_allocated(address, length);
    if (!is_offheap && (!shared.has_begun || arena_contains((uintptr_t)address, 1) || length > INT32_MAX))
        return offheap_fault();
    shared_memory_flush();
    /* Unlike the metadata arena, this one has room for any length. Its addresses are deterministic, as these are. */
    char **copy = &shared.copies[shared.newest ^= 1];
    offheap_free((int64_t)*copy);
    *copy = (char *)offheap_allocate(length);
    if (!*copy || !fetch(address, length, *copy))
        return offheap_fault();
    if (!write)
        return *copy;
    /* A writer may read first, as compare-and-set does. */
    if (is_offheap)
        return memcpy((void *)address, *copy, length);
    shared.unwritten_address = address;
    shared.unwritten_length = length;
    return *copy;
}

int64_t shared_memory_exchange(int64_t address, size_t length, int64_t expected, int64_t value)
{
    shared_memory_notice(&value, length);
    struct world_call call = {.operation = WORLD_memory_exchange,
                              .arguments = {address, (int64_t)length, expected, value}};
    int64_t found = expected;
    if (world_perform(&call) != 0)
        world_take_answer(&call, &found, sizeof found);
    return found;
}
