/* Adding to the hash table, which doubles as it fills. */
#include "base/key_map.h"

#include "base/problem.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

static void grow(struct key_map *map)
{
    struct key_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = problem_require_memory(calloc(map->capacity, sizeof *map->entries));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *key_map_probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint64_t *key_map_at(struct key_map *map, uint64_t key)
{
    if (!key)
        return &map->value_of_zero;
    if (2 * map->count >= map->capacity)
        grow(map);
    struct key_map_entry *entry = key_map_probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

void key_map_free(struct key_map *map)
{
    free(map->entries);
    *map = (struct key_map){0};
}
