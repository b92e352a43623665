/* Java works on copies, since the memory itself is of no use in a replay. */
#include "vm/offheap/shared_memory.h"

#include "vm/archive.h"
#include "vm/offheap/followed_memory.h"
#include "vm/offheap/mapping.h"
#include "vm/offheap/offheap.h"
#include "vm/offheap/shared_blocks.h"
#include "vm/revision.h"
#include "vm/world/answers.h"

#include <string.h>
#include <sys/param.h>

enum { WORD_BYTES = sizeof(int64_t), SMALL_COPY_BYTES = 256, ARENA_BYTE = 5 };

bool shared_memory_includes_offheap MACHINE_STATE;
const char *shared_memory_unwritten MACHINE_STATE;

static struct {
    bool has_begun, is_followed;
    char *copies[2];
    /* Compiled code skips some small reads, which must therefore allocate nothing. */
    _Alignas(WORD_BYTES) char small_copies[2][SMALL_COPY_BYTES];
    uint32_t newest, newest_small;
    int64_t unwritten_address; /* where the newest copy has yet to go, or 0 */
    size_t unwritten_length;
    VECTOR(struct pool_block) unsearched;
} shared MACHINE_STATE;

void shared_memory_begin(void)
{
    shared.has_begun = true;
    shared.is_followed = revision_has(CHANGE_followed_native_memory);
    if (shared.is_followed)
        followed_memory_begin();
}

bool shared_memory_includes(int64_t address, size_t length)
{
    return !shared.is_followed || shared_blocks_find((uintptr_t)address, length);
}

static void share(int64_t address)
{
    struct pool_block block = shared_blocks_add((uintptr_t)address);
    if (block.start)
        vector_push(&shared.unsearched, block);
}

/* Calls `found` for each address, aligned or not, in the terabyte from `first` on. They all end in the same bytes. */
static void search(const char *bytes, size_t length, uint64_t first, void (*found)(int64_t address))
{
    const char *ending = (const char *)&first + ARENA_BYTE, *end = bytes + length;
    if (length < WORD_BYTES)
        return;
    for (const char *at = bytes + ARENA_BYTE; (at = memmem(at, (size_t)(end - at), ending, WORD_BYTES - ARENA_BYTE));) {
        int64_t address;
        memcpy(&address, at++ - ARENA_BYTE, sizeof address);
        found(address);
    }
}

static void search_for_addresses(const char *bytes, size_t length)
{
    search(bytes, length, ARENA_OFFHEAP_START, share);
    search(bytes, length, MAPPING_ADDRESSES_START, mapping_show);
}

void shared_memory_notice(const void *bytes, size_t length)
{
    if (!revision_has(CHANGE_followed_native_memory)) {
        for (size_t at = 0; at + WORD_BYTES <= length && !shared_memory_includes_offheap; at += WORD_BYTES) {
            int64_t word;
            memcpy(&word, (const char *)bytes + at, sizeof word);
            shared_memory_includes_offheap = offheap_is_allocated(word, 0);
        }
        return;
    }
    search_for_addresses(bytes, length);
    while (shared.unsearched.count) {
        struct pool_block block = shared.unsearched.items[--shared.unsearched.count];
        followed_memory_expect(block.start, (const char *)block.start, block.end - block.start);
        search_for_addresses((const char *)block.start, block.end - block.start);
    }
}

void shared_memory_withdraw(int64_t block, bool keeps_contents)
{
    const struct pool_block *found = shared_blocks_find((uintptr_t)block, 1);
    if (!found)
        return;
    shared_memory_flush();
    if (keeps_contents)
        followed_memory_read(found->start, (void *)found->start, found->end - found->start);
    shared_blocks_remove((uintptr_t)block);
}

/* An address may be written in pieces, so the bytes on both sides are searched too. */
static void notice_write(int64_t address, const char *bytes, size_t length)
{
    enum { SIDE = WORD_BYTES - 1 };
    char seam[2 * SIDE + WORD_BYTES];
    size_t head = MIN(length, (size_t)WORD_BYTES);
    followed_memory_guess((uintptr_t)address - SIDE, seam, sizeof seam);
    memcpy(seam + SIDE, bytes, head);
    shared_memory_notice(seam, SIDE + head + (head == length ? SIDE : 0));
    if (head < length)
        shared_memory_notice(bytes, length);
}

static bool write_copy(size_t length)
{
    const char *bytes = shared_memory_unwritten;
    int64_t address = shared.unwritten_address;
    shared_memory_unwritten = NULL;
    shared.unwritten_address = 0;
    notice_write(address, bytes, length);
    return followed_memory_write((uintptr_t)address, bytes, length);
}

bool shared_memory_commit(size_t length)
{
    return !shared_memory_unwritten || write_copy(length) || offheap_fault();
}

void shared_memory_flush(void)
{
    if (shared_memory_unwritten)
        write_copy(shared.unwritten_length);
    if (!shared.unwritten_address)
        return;
    const char *bytes = shared.copies[shared.newest];
    shared_memory_notice(bytes, shared.unwritten_length);
    world_perform(&(struct world_call){.operation = WORLD_memory_write,
                                       .arguments = {shared.unwritten_address},
                                       .inputs = {{bytes, shared.unwritten_length}}});
    shared.unwritten_address = 0;
}

static char *new_copy(size_t length)
{
    if (shared.is_followed && length <= SMALL_COPY_BYTES)
        return shared.small_copies[shared.newest_small ^= 1];
    /* Unlike the metadata arena, this one has room for any length. Its addresses are deterministic, as these are. */
    char **copy = &shared.copies[shared.newest ^= 1];
    offheap_free((int64_t)*copy);
    return *copy = (char *)offheap_allocate(length);
}

static bool fetch(int64_t address, size_t length, char *copy)
{
    if (shared.is_followed)
        return followed_memory_read((uintptr_t)address, copy, length);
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
    if (!is_offheap && (!shared.has_begun || arena_contains((uintptr_t)address, 1) ||
                        length > (shared.is_followed ? (size_t)ARENA_OFFHEAP_SIZE : INT32_MAX)))
        return offheap_fault();
    shared_memory_flush();
    char *copy = new_copy(length);
    /* A native of the JDK may read what it is about to write, but only in blocks of its own. */
    bool is_overwritten = write && shared.is_followed && !is_offheap;
    if (!copy || (!is_overwritten && !fetch(address, length, copy)))
        return offheap_fault();
    if (!write)
        return copy;
    if (is_offheap && !shared.is_followed)
        return memcpy((void *)address, copy, length);
    shared_memory_unwritten = shared.is_followed ? copy : NULL;
    shared.unwritten_address = address;
    shared.unwritten_length = length;
    return copy;
}

const void *shared_memory_word(int64_t address)
{
    if (!shared.is_followed || shared_memory_unwritten)
        return NULL;
    /* A shorter read may end before the shared block that the word reaches into. */
    bool is_shared = offheap_is_allocated(address, WORD_BYTES) ? shared_memory_includes(address, 1)
                                                               : !arena_contains((uintptr_t)address, 1);
    return is_shared ? followed_memory_word((uintptr_t)address) : NULL;
}

int64_t shared_memory_exchange(int64_t address, size_t length, int64_t expected, int64_t value)
{
    notice_write(address, (const char *)&value, length);
    if (!followed_memory_exchange((uintptr_t)address, &value, &expected, length))
        offheap_fault();
    return expected;
}

ARCHIVE_PART(shared_memory)
{
    ARCHIVE_NUMBER(archive, shared_memory_includes_offheap);
    ARCHIVE_NUMBER(archive, shared.has_begun);
    ARCHIVE_NUMBER(archive, shared.is_followed);
    offheap_transfer_pointer(archive, &shared.copies[0]);
    offheap_transfer_pointer(archive, &shared.copies[1]);
    ARCHIVE_BELOW(archive, shared.newest, 2);
    ARCHIVE_BELOW(archive, shared.newest_small, 2);
    if (!ARCHIVE_NUMBER(archive, shared.unwritten_address))
        return;
    char *small = shared.small_copies[shared.newest_small];
    const char *const sources[] = {NULL, shared.copies[shared.newest], small};
    uint32_t source = shared_memory_unwritten ? 1 + (shared_memory_unwritten == small) : 0;
    shared_memory_unwritten = sources[archive_below(archive, source, COUNT_OF(sources))];
    ARCHIVE_BELOW(archive, shared.unwritten_length,
                  shared_memory_unwritten == small ? SMALL_COPY_BYTES + 1 : ARENA_OFFHEAP_SIZE);
    if (shared_memory_unwritten == small)
        archive_bytes(archive, small, shared.unwritten_length);
}
