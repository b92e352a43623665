/* Numbers, bytes and texts in a checkpoint. A number takes seven bits a byte, the lowest first. */
#include "vm/portable/archive_state.h"

#include "vm/arena/failure.h"
#include "vm/classfile/symbol_map.h"

#include <string.h>
#include <sys/param.h>

enum { NUMBER_BITS = 7, MORE = 1 << NUMBER_BITS };

bool archive_is_reading(const struct archive *archive)
{
    return archive->source != NULL;
}

void archive_require(struct archive *archive, bool holds, const char *otherwise)
{
    if (holds)
        return;
    if (archive->source)
        machine_fail("its checkpoint cannot be restored: %s", otherwise);
    archive->failure = archive->failure ?: otherwise;
}

void archive_flush(struct archive *archive)
{
    size_t length = (size_t)(archive->at - archive->piece);
    if (length && !archive->failure)
        archive_require(archive, archive->sink->put(archive->sink, archive->piece, length), "it could not be stored");
    archive->at = archive->piece;
}

static void next_piece(struct archive *archive)
{
    if (!archive->source) {
        archive_flush(archive);
        return;
    }
    struct world_bytes piece = archive->untaken ? archive->source->take(archive->source) : (struct world_bytes){0};
    archive_require(archive, piece.length > 0 && piece.length <= archive->untaken, "a piece of it is missing");
    archive->untaken -= piece.length;
    archive->at = (uint8_t *)piece.data;
    archive->end = archive->at + piece.length;
}

static uint8_t *next_byte(struct archive *archive)
{
    if (archive->at == archive->end)
        next_piece(archive);
    return archive->at++;
}

uint64_t archive_number(struct archive *archive, uint64_t number)
{
    if (!archive->source) {
        uint64_t rest = number;
        for (; rest >= MORE; rest >>= NUMBER_BITS)
            *next_byte(archive) = (uint8_t)(rest | MORE);
        *next_byte(archive) = (uint8_t)rest;
        return number;
    }
    number = 0;
    for (unsigned shift = 0;; shift += NUMBER_BITS) {
        archive_require(archive, shift < 64, "a number is too long");
        uint8_t byte = *next_byte(archive);
        number |= (uint64_t)(byte % MORE) << shift;
        if (byte < MORE)
            return number;
    }
}

uint64_t archive_below(struct archive *archive, uint64_t number, uint64_t bound)
{
    number = archive_number(archive, number);
    archive_require(archive, number < bound, "a number is out of its range");
    return number;
}

uint32_t archive_count(struct archive *archive, uint32_t count)
{
    uint64_t left = archive->source ? archive->untaken + (uint64_t)(archive->end - archive->at) : UINT32_MAX;
    return (uint32_t)archive_below(archive, count, MIN(left, (uint64_t)INT32_MAX) + 1);
}

void *archive_items(struct archive *archive, void *items, size_t item_bytes, uint32_t *count, uint32_t *capacity)
{
    *count = archive_count(archive, *count);
    if (!archive->source)
        return items;
    meta_free(items);
    *capacity = *count;
    return *count ? meta_allocate(*count * item_bytes) : NULL;
}

void archive_bytes(struct archive *archive, void *bytes, size_t length)
{
    for (size_t done = 0, size; done < length; done += size) {
        if (archive->at == archive->end)
            next_piece(archive);
        INVARIANT(bytes && archive->at);
        size = MIN(length - done, (size_t)(archive->end - archive->at));
        if (archive->source)
            memcpy((char *)bytes + done, archive->at, size);
        else
            memcpy(archive->at, (char *)bytes + done, size);
        archive->at += size;
    }
}

static bool is_zero(const char *bytes, size_t length)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0;
}

/* Each page that is not all zero follows the number of those before it that are. */
void archive_sparse(struct archive *archive, void *start, size_t length)
{
    char *bytes = start;
    size_t pages = align_up(length, PAGE_BYTES) / PAGE_BYTES;
    for (size_t page = 0;; page++) {
        size_t next = page;
        while (!archive->source && next < pages &&
               is_zero(bytes + next * PAGE_BYTES, MIN(length - next * PAGE_BYTES, (size_t)PAGE_BYTES)))
            next++;
        page += archive_below(archive, next - page, pages - page + 1);
        if (page == pages)
            return;
        size_t size = MIN(length - page * PAGE_BYTES, (size_t)PAGE_BYTES);
        if (archive->source)
            arena_use(bytes + page * PAGE_BYTES, size);
        archive_bytes(archive, bytes + page * PAGE_BYTES, size);
    }
}

void archive_block(struct archive *archive, const uint8_t **bytes, uint32_t *length)
{
    if (!archive_below(archive, *bytes != NULL, 2)) {
        *bytes = NULL;
        *length = 0;
        return;
    }
    *length = archive_count(archive, *length);
    if (archive->source)
        *bytes = meta_allocate((size_t)*length + 1);
    archive_bytes(archive, (uint8_t *)*bytes, *length);
}

void archive_text(struct archive *archive, const char **text)
{
    const uint8_t *bytes = (const uint8_t *)*text;
    archive_block(archive, &bytes, &(uint32_t){*text ? (uint32_t)strlen(*text) : 0});
    *text = (const char *)bytes;
}

void archive_symbol(struct archive *archive, const struct symbol **symbol)
{
    const uint8_t *bytes = *symbol && !archive->source ? (const uint8_t *)(*symbol)->text : NULL;
    uint32_t length = bytes ? (*symbol)->length : 0;
    archive_block(archive, &bytes, &length);
    if (!archive->source)
        return;
    *symbol = bytes ? symbol_intern((const char *)bytes, length) : NULL;
    meta_free((uint8_t *)bytes);
}

void archive_define(struct archive *archive, enum archive_kind kind, void *pointer)
{
    vector_push(&archive->defined[kind], pointer);
    if (!archive->source)
        *key_table_at(&archive->numbers, narrow_pointer(pointer)) = archive->defined[kind].count;
}

static uint32_t number_of(struct archive *archive, const void *pointer)
{
    return pointer && !archive->source ? *key_table_at(&archive->numbers, narrow_pointer(pointer)) : 0;
}

bool archive_knows(struct archive *archive, const void *pointer)
{
    return number_of(archive, pointer) != 0;
}

void *archive_pointer(struct archive *archive, enum archive_kind kind, const void *pointer)
{
    uint64_t number = archive_below(archive, number_of(archive, pointer), archive->defined[kind].count + 1UL);
    if (archive->source)
        return number ? archive->defined[kind].items[number - 1] : NULL;
    archive_require(archive, number || !pointer, "a stack trace or a method handle names a class that was unloaded");
    return (void *)pointer;
}

void *archive_existing(struct archive *archive, enum archive_kind kind, const void *pointer)
{
    void *found = archive_pointer(archive, kind, pointer);
    archive_require(archive, found != NULL, "a class, a package, a module or a loader is missing");
    return found;
}

void *archive_living(struct archive *archive, enum archive_kind kind, void *items, uint32_t *count, uint32_t *capacity)
{
    void **pointers = items;
    if (archive->source) {
        pointers = archive_items(archive, items, sizeof *pointers, count, capacity);
    } else {
        uint32_t living = 0;
        for (uint32_t i = 0; i < *count; i++)
            living += archive_knows(archive, pointers[i]);
        archive_count(archive, living);
    }
    for (uint32_t i = 0; i < *count; i++)
        if (archive->source || archive_knows(archive, pointers[i]))
            pointers[i] = archive_existing(archive, kind, pointers[i]);
    return pointers;
}

/* Putting the entries back in their order, from just after a gap, gives each its old place. */
void archive_map(struct archive *archive, struct symbol_map *map, void *(*value)(struct archive *archive, void *value))
{
    uint32_t count = archive_count(archive, map->count);
    uint32_t capacity = (uint32_t)archive_below(archive, map->capacity, 4UL * count + 9);
    archive_require(archive, (capacity & (capacity - 1)) == 0 && count <= capacity / 2, "a table has a wrong size");
    if (archive->source)
        *map = (struct symbol_map){capacity ? meta_allocate(capacity * sizeof *map->entries) : NULL, 0, capacity};
    uint32_t at = 0;
    while (count && !archive->source && map->entries[at].key)
        at++;
    for (; count > 0; count--, at++) {
        while (!archive->source && !map->entries[at & (capacity - 1)].key)
            at++;
        struct symbol_map_entry entry =
            archive->source ? (struct symbol_map_entry){0} : map->entries[at & (capacity - 1)];
        archive_symbol(archive, &entry.key);
        archive_require(archive, entry.key != NULL, "a table's entry has no name");
        entry.value = value(archive, entry.value);
        if (archive->source)
            symbol_map_put(map, entry.key, entry.value);
    }
}
