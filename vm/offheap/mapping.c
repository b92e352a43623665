/* Mapped files as copies of pieces, so that a recording holds only what the program touched.
 *
 * A piece is read from the world at its first use, and a write through a descriptor drops the pieces that it covers.
 * A piece is then *followed*: each read first compares the copy with the file, and each write goes on to the file, just
 * the bytes written. Only a difference is recorded. A piece of a private mapping is followed until it is written.
 *
 * Without CHANGE_followed_mappings nothing is compared, and a written piece goes back whole before the next operation
 * on any file. While a shared piece is written, no other mapping then holds an unwritten copy of any of its bytes. */
#include "vm/offheap/mapping.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/bindings.h"
#include "vm/observer.h"
#include "vm/offheap/offheap.h"
#include "vm/revision.h"
#include "vm/world/answers.h"
#include "vm/world/digest.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum {
    PIECE_SHIFT = 14,
    PIECE_BYTES = 1 << PIECE_SHIFT,
    PIECE_COUNT = ARENA_MAPPED_SIZE >> PIECE_SHIFT,
    LONGEST_WRITE_BACK = WORLD_TRANSFER_LIMIT >> PIECE_SHIFT,
    /* How much is refreshed at once: an event for each word of a message would be too many. */
    BLOCK_BYTES = 256,
};

enum piece_state { PIECE_ABSENT, PIECE_FOLLOWED, PIECE_PRESENT, PIECE_WRITTEN };

/* The arena begins with a byte of state for each of its pieces. */
static uint8_t *const piece_states = (uint8_t *)ARENA_MAPPED_START;
enum { FIRST_PIECE = PIECE_COUNT >> PIECE_SHIFT };

/* It ends with the origin of each followed piece, which saves a read the search for its mapping. */
struct piece_origin {
    uint32_t number, piece; /* the world's number for the mapping, and which of its pieces this is */
};

enum { ORIGINS_PIECE = PIECE_COUNT - (PIECE_COUNT * sizeof(struct piece_origin) >> PIECE_SHIFT) };
static struct piece_origin *const origins =
    (struct piece_origin *)(ARENA_MAPPED_START + ((size_t)ORIGINS_PIECE << PIECE_SHIFT));

struct mapping {
    size_t first_piece, end_piece;
    int64_t number; /* the world's */
    int64_t offset, length;
    struct world_file_identity file;
    enum mapping_mode mode;
    bool is_shown; /* to native code */
};

static VECTOR(struct mapping) mappings MACHINE_STATE; /* by address */
static VECTOR(uint32_t) unwritten MACHINE_STATE;      /* the written pieces of shared mappings */

/* From a copy to Java's address. Static functions here take those of copies. It is 0 until the first mapping. */
static int64_t address_shift MACHINE_STATE;

static int64_t copy_of(int64_t address)
{
    return (int64_t)((uint64_t)address - (uint64_t)address_shift);
}

static char *piece_start(size_t piece)
{
    return (char *)ARENA_MAPPED_START + (piece << PIECE_SHIFT);
}

/* At least PIECE_COUNT for an address outside the arena. */
static size_t piece_at(uint64_t address)
{
    return (address - ARENA_MAPPED_START) >> PIECE_SHIFT;
}

static int64_t offset_in(const struct mapping *mapping, size_t piece)
{
    return (int64_t)(piece - mapping->first_piece) << PIECE_SHIFT;
}

/* How many of the bytes from `first` up to the piece `end` belong to the mapping. */
static size_t bytes_in(const struct mapping *mapping, size_t first, size_t end)
{
    int64_t limit = end == mapping->end_piece ? mapping->length : offset_in(mapping, end);
    return (size_t)(limit - offset_in(mapping, first));
}

static struct mapping *mapping_with(size_t piece)
{
    for (uint32_t low = 0, high = mappings.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        struct mapping *mapping = &mappings.items[middle];
        if (piece < mapping->first_piece)
            high = middle;
        else if (piece >= mapping->end_piece)
            low = middle + 1;
        else
            return mapping;
    }
    return NULL;
}

/* The one mapping that holds all of a range that is not empty, or NULL. */
static struct mapping *mapping_around(int64_t address, uint64_t length)
{
    struct mapping *mapping = mapping_with(piece_at((uint64_t)address));
    return mapping && length <= (uint64_t)(piece_start(mapping->end_piece) - (char *)address) ? mapping : NULL;
}

bool mapping_could_cover(int64_t address)
{
    return piece_at((uint64_t)copy_of(address)) < PIECE_COUNT;
}

bool mapping_is_hidden(int64_t address)
{
    const struct mapping *mapping = mapping_around(copy_of(address), 1);
    return mapping && (mapping->mode == MAPPING_PRIVATE || !revision_has(CHANGE_followed_native_memory));
}

void mapping_show(int64_t address)
{
    struct mapping *mapping = mapping_around(copy_of(address), 1);
    if (!mapping || mapping->is_shown || mapping->mode == MAPPING_PRIVATE)
        return;
    mapping->is_shown = true;
    if (WORLD_ASK(map_show, mapping->number, (int64_t)piece_start(mapping->first_piece) + address_shift) < 0)
        machine_fail("cannot show native code a mapped file at its address");
}

static bool is_of(const struct mapping *mapping, struct world_file_identity file)
{
    return mapping->file.device == file.device && mapping->file.inode == file.inode;
}

static uint32_t count_mappings_of(struct world_file_identity file)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < mappings.count; index++)
        count += is_of(&mappings.items[index], file);
    return count;
}

bool mapping_exists_of(struct world_file_identity file)
{
    return count_mappings_of(file) > 0;
}

void offheap_flush_mappings(void)
{
    for (uint32_t index = 0; index < unwritten.count;) {
        size_t first = unwritten.items[index++], end = first + 1;
        const struct mapping *mapping = mapping_with(first);
        while (index < unwritten.count && unwritten.items[index] == end && end < mapping->end_piece &&
               end - first < LONGEST_WRITE_BACK)
            index++, end++;
        memset(piece_states + first, PIECE_PRESENT, end - first);
        /* What the file has no room for any more is lost, as it is on the host. */
        world_perform(&(struct world_call){.operation = WORLD_map_write,
                                           .arguments = {mapping->number, offset_in(mapping, first)},
                                           .inputs = {{piece_start(first), bytes_in(mapping, first, end)}}});
    }
    unwritten.count = 0;
}

/* Forgets the unwritten copies of a range of a file. The bytes stay, for a copy that is under way. */
static void drop_copies(struct world_file_identity file, int64_t start, int64_t end, const struct mapping *except)
{
    for (struct mapping *mapping = mappings.items; mapping < mappings.items + mappings.count; mapping++) {
        if (mapping == except || !is_of(mapping, file) || end <= mapping->offset)
            continue;
        size_t piece = mapping->first_piece;
        if (start > mapping->offset)
            piece += (size_t)(start - mapping->offset) >> PIECE_SHIFT;
        for (; piece < mapping->end_piece && offset_in(mapping, piece) < end - mapping->offset; piece++)
            if (piece_states[piece] == PIECE_FOLLOWED || piece_states[piece] == PIECE_PRESENT)
                piece_states[piece] = PIECE_ABSENT;
    }
}

void mapping_file_changed(struct world_file_identity file, int64_t start, int64_t end)
{
    drop_copies(file, start, end, NULL);
}

static void note_origin(const struct mapping *mapping, size_t piece)
{
    arena_use(&origins[piece], sizeof *origins);
    origins[piece] = (struct piece_origin){(uint32_t)mapping->number, (uint32_t)(piece - mapping->first_piece)};
}

/* False if the file has shrunk, and now ends before the address `needed_end` and within this piece. */
static bool bring_in(const struct mapping *mapping, size_t piece, const char *needed_end)
{
    if (unwritten.count && count_mappings_of(mapping->file) > 1)
        offheap_flush_mappings();
    size_t size = bytes_in(mapping, piece, piece + 1);
    struct world_call call = {.operation = WORLD_map_read,
                              .arguments = {mapping->number, offset_in(mapping, piece), (int64_t)size}};
    world_perform(&call);
    if (call.output.length > size)
        machine_fail("the world answered map_read with %zu bytes, not %zu", call.output.length, size);
    char *start = piece_start(piece);
    if (call.output.length < size && start + call.output.length < needed_end)
        return false;
    arena_use(start, PIECE_BYTES);
    memcpy(start, call.output.data, call.output.length);
    memset(start + call.output.length, 0, PIECE_BYTES - call.output.length);
    piece_states[piece] = revision_has(CHANGE_followed_mappings) ? PIECE_FOLLOWED : PIECE_PRESENT;
    if (piece_states[piece] == PIECE_FOLLOWED)
        note_origin(mapping, piece);
    return true;
}

/* A call about the `length` bytes at an address, with the machine's copy of them as its first input. */
static struct world_call call_about(enum world_operation operation, const struct mapping *mapping, const char *start,
                                    size_t length)
{
    return (struct world_call){
        .operation = operation,
        .arguments = {mapping->number, start - piece_start(mapping->first_piece), (int64_t)length},
        .inputs = {{start, length}}};
}

bool mapping_take_news(struct world_call *call)
{
    if (world_perform_quietly(call) < 0)
        return false;
    if (call->output.length > call->inputs[0].length)
        machine_fail("the world has %zu new bytes for %zu mapped ones", call->output.length, call->inputs[0].length);
    if (call->output.length)
        memcpy((void *)call->inputs[0].data, call->output.data, call->output.length);
    return true;
}

/* Brings the blocks of a piece that a range touches up to date. False if the file no longer reaches that far. */
static bool refresh(const struct mapping *mapping, size_t piece, uintptr_t start, uintptr_t end)
{
    uintptr_t first = (uintptr_t)piece_start(piece);
    start = MAX(start - start % BLOCK_BYTES, first);
    end = MIN(align_up(end, BLOCK_BYTES), first + bytes_in(mapping, piece, piece + 1));
    if (piece_states[piece] != PIECE_FOLLOWED || start >= end)
        return true;
    struct world_call call = call_about(WORLD_map_refresh, mapping, (char *)start, end - start);
    return mapping_take_news(&call);
}

static bool writes_through(const struct mapping *mapping)
{
    return mapping->mode == MAPPING_SHARED && revision_has(CHANGE_followed_mappings);
}

bool offheap_commit_mapped(const void *start, size_t length)
{
    int64_t address = (int64_t)start;
    const struct mapping *mapping = length ? mapping_around(address, length) : NULL;
    if (!mapping || !writes_through(mapping))
        return true;
    digest_add((uint64_t)address);
    struct world_call call = call_about(WORLD_map_store, mapping, (char *)address, length);
    return mapping_take_news(&call) || offheap_fault();
}

bool mapping_is_shared(int64_t address)
{
    const struct mapping *mapping = mapping_could_cover(address) ? mapping_around(copy_of(address), 1) : NULL;
    return mapping && writes_through(mapping);
}

bool mapping_exchange(int64_t address, const void *replacement, void *found, size_t length)
{
    address = copy_of(address);
    digest_add((uint64_t)address);
    struct world_call call = call_about(WORLD_map_exchange, mapping_around(address, 1), (char *)address, length);
    call.inputs[1] = (struct world_bytes){replacement, length};
    if (!mapping_take_news(&call))
        offheap_fault();
    else if (call.result == 0)
        memcpy((void *)address, replacement, length);
    else
        memcpy(found, (void *)address, length);
    return call.result == 0;
}

static void mark_written(const struct mapping *mapping, size_t piece)
{
    piece_states[piece] = PIECE_WRITTEN;
    if (mapping->mode != MAPPING_SHARED)
        return;
    vector_push(&unwritten, (uint32_t)piece);
    int64_t start = mapping->offset + offset_in(mapping, piece);
    drop_copies(mapping->file, start, start + (int64_t)bytes_in(mapping, piece, piece + 1), mapping);
}

static __attribute__((noinline)) void *access_slowly(int64_t address, size_t length, bool write)
{
    if (length == 0)
        return piece_states; /* any pointer but NULL will do */
    if (piece_at((uint64_t)address) >= PIECE_COUNT)
        return shared_memory_access((int64_t)((uint64_t)address + (uint64_t)address_shift), length, write);
    const struct mapping *mapping = mapping_around(address, length);
    if (!mapping || (write && mapping->mode == MAPPING_READ_ONLY))
        return offheap_fault();
    size_t first = piece_at((uint64_t)address), last = piece_at((uint64_t)address + length - 1);
    /* Two passes, since bringing in one piece may write back the others. */
    for (size_t piece = first; piece <= last; piece++)
        if (piece_states[piece] == PIECE_ABSENT && !bring_in(mapping, piece, (char *)address + length))
            return offheap_fault();
    if (write && writes_through(mapping))
        return (void *)address;
    /* A private piece is about to part from the file, so all of it has its last refresh. */
    uintptr_t start = write ? 0 : (uintptr_t)address, end = write ? (uintptr_t)piece_start(last + 1) : start + length;
    for (size_t piece = first; piece <= last; piece++) {
        if (!refresh(mapping, piece, start, end))
            return offheap_fault();
        if (write && piece_states[piece] != PIECE_WRITTEN)
            mark_written(mapping, piece);
    }
    return (void *)address;
}

static bool is_ready(int64_t address, size_t length, bool write)
{
    size_t piece = piece_at((uint64_t)address);
    return piece < PIECE_COUNT && piece_states[piece] >= PIECE_PRESENT + write &&
           length <= PIECE_BYTES - (uint64_t)address % PIECE_BYTES;
}

/* Whether the 8 bytes at an address are in a followed piece, and known to be the file's. A run and its replay may
 * differ in this, so nothing but speed may depend on it. */
static inline bool is_current_word(int64_t address)
{
    size_t piece = piece_at((uint64_t)address), within = (uint64_t)address % PIECE_BYTES;
    struct world *world = host_bindings.world;
    uint64_t word;
    if (piece >= PIECE_COUNT || piece_states[piece] != PIECE_FOLLOWED || within > PIECE_BYTES - sizeof word ||
        !world->mapping_holds)
        return false;
    memcpy(&word, (void *)address, sizeof word);
    struct piece_origin origin = origins[piece];
    return world->mapping_holds(world, origin.number, (int64_t)((size_t)origin.piece << PIECE_SHIFT | within), word);
}

void *offheap_access_mapped(int64_t address, size_t length, bool write)
{
    address = copy_of(address);
    if ((!write && length <= sizeof(int64_t) && is_current_word(address)) || is_ready(address, length, write))
        return (void *)address;
    return access_slowly(address, length, write);
}

const void *offheap_word(int64_t address)
{
    if (offheap_is_private(address, sizeof(int64_t)))
        return (const void *)address;
    if (!mapping_could_cover(address))
        return shared_memory_word(address);
    int64_t copy = copy_of(address);
    return is_current_word(copy) || is_ready(copy, sizeof(int64_t), false) ? (const void *)copy : NULL;
}

int64_t mapping_create(int descriptor, enum mapping_mode mode, int64_t offset, int64_t length)
{
    if (offset < 0 || length <= 0 || offset > INT64_MAX - length)
        return -EINVAL;
    size_t pieces = align_up((size_t)length, PIECE_BYTES) >> PIECE_SHIFT, first = FIRST_PIECE;
    uint32_t place = 0;
    for (; place < mappings.count && mappings.items[place].first_piece - first < pieces; place++)
        first = mappings.items[place].end_piece;
    if (pieces > (revision_has(CHANGE_followed_mappings) ? (size_t)ORIGINS_PIECE : PIECE_COUNT) - first)
        return -ENOMEM;

    struct world_call call = {.operation = WORLD_map,
                              .arguments = {descriptor, mode == MAPPING_SHARED, offset, length}};
    if (world_perform(&call) < 0)
        return call.result;
    struct mapping mapping = {first, first + pieces, call.result, offset, length, .mode = mode};
    world_take_answer(&call, &mapping.file, sizeof mapping.file);
    vector_push(&mappings, mapping);
    memmove(mappings.items + place + 1, mappings.items + place, (mappings.count - 1 - place) * sizeof mapping);
    mappings.items[place] = mapping;
    arena_use(piece_states + first, pieces);
    address_shift = revision_has(CHANGE_followed_native_memory) ? MAPPING_ADDRESSES_START - ARENA_MAPPED_START : 0;
    int64_t address = (int64_t)piece_start(first) + address_shift;
    OBSERVE(offheap_changed, OFFHEAP_MAPPING, address, (size_t)length);
    return address;
}

int64_t mapping_destroy(int64_t address)
{
    address = copy_of(address);
    struct mapping *mapping = mapping_around(address, 1);
    if (!mapping || piece_start(mapping->first_piece) != (char *)address)
        return -EINVAL;
    offheap_flush_mappings();
    OBSERVE(offheap_changed, OFFHEAP_MAPPING, address + address_shift, 0);
    size_t pieces = mapping->end_piece - mapping->first_piece;
    memset(piece_states + mapping->first_piece, PIECE_ABSENT, pieces);
    arena_discard((void *)address, pieces << PIECE_SHIFT);
    int64_t result = WORLD_ASK(unmap, mapping->number);
    mappings.count--;
    memmove(mapping, mapping + 1, (size_t)(mappings.items + mappings.count - mapping) * sizeof *mapping);
    return result;
}

int64_t mapping_sync(int64_t address, int64_t length)
{
    address = copy_of(address);
    const struct mapping *mapping = mapping_around(address, (uint64_t)length);
    if (!mapping)
        return -ENOMEM; /* as msync says of memory that is not mapped */
    offheap_flush_mappings();
    return WORLD_ASK(map_sync, mapping->number, (char *)address - piece_start(mapping->first_piece), length);
}

bool mapping_is_loaded(int64_t address, int64_t length)
{
    address = copy_of(address);
    if (length <= 0 || !mapping_around(address, (uint64_t)length))
        return false;
    size_t first = piece_at((uint64_t)address), last = piece_at((uint64_t)(address + length - 1));
    return !memchr(piece_states + first, PIECE_ABSENT, last - first + 1);
}

static void transfer_pieces(struct archive *archive, const struct mapping *mapping)
{
    size_t count = mapping->end_piece - mapping->first_piece;
    if (archive_is_reading(archive))
        arena_use(piece_states + mapping->first_piece, count);
    archive_sparse(archive, piece_states + mapping->first_piece, count);
    for (size_t piece = mapping->first_piece; piece < mapping->end_piece; piece++) {
        if (piece_states[piece] == PIECE_ABSENT)
            continue;
        if (archive_is_reading(archive))
            arena_use(piece_start(piece), PIECE_BYTES);
        archive_sparse(archive, piece_start(piece), PIECE_BYTES);
        if (archive_is_reading(archive) && piece_states[piece] == PIECE_FOLLOWED)
            note_origin(mapping, piece);
    }
}

ARCHIVE_PART(mappings)
{
    size_t least = FIRST_PIECE;
    ARCHIVE_EACH(archive, mapping, &mappings)
    {
        mapping->first_piece = least + archive_below(archive, mapping->first_piece - least, PIECE_COUNT - least);
        ARCHIVE_BELOW(archive, mapping->length, ((PIECE_COUNT - mapping->first_piece) << PIECE_SHIFT) + 1);
        least = mapping->end_piece =
            mapping->first_piece + (align_up((size_t)mapping->length, PIECE_BYTES) >> PIECE_SHIFT);
        ARCHIVE_NUMBER(archive, mapping->number);
        ARCHIVE_BELOW(archive, mapping->offset, (uint64_t)(INT64_MAX - mapping->length) + 1);
        ARCHIVE_NUMBER(archive, mapping->file.device);
        ARCHIVE_NUMBER(archive, mapping->file.inode);
        ARCHIVE_NUMBER(archive, mapping->mode);
        ARCHIVE_NUMBER(archive, mapping->is_shown);
        transfer_pieces(archive, mapping);
    }
    ARCHIVE_EACH(archive, piece, &unwritten)
    {
        archive_require(archive, mapping_with(ARCHIVE_NUMBER(archive, *piece)), "a written piece is of no mapping");
    }
    ARCHIVE_NUMBER(archive, address_shift);
}
