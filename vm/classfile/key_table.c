/* Open addressing with linear probing, at most half full. */
#include "vm/classfile/key_table.h"

#include "vm/arena/pool.h"

struct key_entry {
    uint64_t key;
    uint32_t value;
    bool used;
};

static struct key_entry *find_entry(const struct key_table *table, uint64_t key)
{
    uint64_t hash = (key ^ key >> 29) * 0x9e3779b97f4a7c15U;
    for (uint32_t index = (uint32_t)(hash >> 32);; index++) {
        struct key_entry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
    }
}

static void grow(struct key_table *table)
{
    struct key_table old = *table;
    table->capacity = old.capacity ? old.capacity * 4 : 32;
    table->entries = meta_allocate(table->capacity * sizeof *table->entries);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *find_entry(table, old.entries[i].key) = old.entries[i];
    meta_free(old.entries);
}

uint32_t *key_table_at(struct key_table *table, uint64_t key)
{
    if (table->count >= table->capacity / 2)
        grow(table);
    struct key_entry *entry = find_entry(table, key);
    if (!entry->used) {
        *entry = (struct key_entry){.key = key, .used = true};
        table->count++;
    }
    return &entry->value;
}

void key_table_free(struct key_table *table)
{
    meta_free(table->entries);
    *table = (struct key_table){0};
}
