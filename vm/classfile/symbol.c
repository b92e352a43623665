/* The symbol table: open addressing, with each symbol's hash beside it so that a probe touches one cache line. */
#include "vm/classfile/symbol.h"

#include "vm/arena/pool.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 1 << 15 };

struct entry {
    uint32_t hash, symbol;
};

static struct {
    struct entry *entries;
    uint32_t capacity, count;
} table MACHINE_STATE;

static void rehash(uint32_t capacity)
{
    struct entry *entries = meta_allocate(capacity * sizeof *entries);
    for (uint32_t i = 0; i < table.capacity; i++) {
        if (!table.entries[i].symbol)
            continue;
        uint32_t at = table.entries[i].hash & (capacity - 1);
        while (entries[at].symbol)
            at = (at + 1) & (capacity - 1);
        entries[at] = table.entries[i];
    }
    meta_free(table.entries);
    table.entries = entries;
    table.capacity = capacity;
}

const struct symbol *symbol_intern(const char *text, size_t length)
{
    if (table.count * 3 >= table.capacity * 2)
        rehash(table.capacity ? table.capacity * 2 : FIRST_CAPACITY);
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    uint32_t at = hash & (table.capacity - 1);
    for (; table.entries[at].symbol; at = (at + 1) & (table.capacity - 1)) {
        const struct symbol *symbol = wide_pointer(table.entries[at].symbol);
        if (table.entries[at].hash == hash && symbol->length == length && memcmp(symbol->text, text, length) == 0)
            return symbol;
    }
    struct symbol *symbol = meta_allocate(sizeof *symbol + length + 1);
    symbol->hash = hash;
    symbol->length = (uint32_t)length;
    memcpy(symbol->text, text, length);
    table.entries[at] = (struct entry){hash, narrow_pointer(symbol)};
    table.count++;
    return symbol;
}

const struct symbol *symbol_of(const char *text)
{
    return symbol_intern(text, strlen(text));
}

void symbols_visit_blocks(block_visitor visit)
{
    for (uint32_t i = 0; i < table.capacity; i++)
        visit(wide_pointer(table.entries[i].symbol));
    visit(table.entries);
}

void symbols_sweep(bool (*is_in_use)(void *symbol))
{
    for (struct entry *entry = table.entries; entry < table.entries + table.capacity; entry++)
        if (entry->symbol && !is_in_use(wide_pointer(entry->symbol))) {
            meta_free(wide_pointer(entry->symbol));
            entry->symbol = 0;
            table.count--;
        }
    rehash(table.capacity);
}
