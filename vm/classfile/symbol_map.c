/* Open addressing with linear probing, at most half full. */
#include "vm/classfile/symbol_map.h"

#include "vm/arena/pool.h"

static struct symbol_map_entry *probe(const struct symbol_map *map, const struct symbol *key)
{
    for (uint32_t position = key->hash;; position++) {
        struct symbol_map_entry *entry = &map->entries[position & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

static void grow(struct symbol_map *map)
{
    struct symbol_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->entries = meta_allocate(map->capacity * sizeof *map->entries);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key) = old.entries[i];
    meta_free(old.entries);
}

void *symbol_map_get(const struct symbol_map *map, const struct symbol *key)
{
    return map->capacity ? probe(map, key)->value : NULL;
}

void symbol_map_put(struct symbol_map *map, const struct symbol *key, void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct symbol_map_entry *entry = probe(map, key);
    map->count += !entry->key;
    *entry = (struct symbol_map_entry){key, value};
}
