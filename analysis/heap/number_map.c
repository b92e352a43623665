/* Open addressing; a value of 0 marks a free entry. */
#include "analysis/heap/number_map.h"

#include "base/problem.h"

#include <stdlib.h>

struct number_entry {
    uint64_t key;
    uint32_t value;
};

static struct number_entry *find(const struct number_map *map, uint64_t key)
{
    for (size_t place = (key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32;; place++) {
        struct number_entry *entry = &map->entries[place & (map->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

uint32_t number_map_get(const struct number_map *map, uint64_t key)
{
    return map->capacity ? find(map, key)->value : 0;
}

static void grow(struct number_map *map)
{
    struct number_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->entries = problem_require_memory(calloc(map->capacity, sizeof *map->entries));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint32_t *number_map_at(struct number_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct number_entry *entry = find(map, key);
    map->count += !entry->value;
    entry->key = key;
    return &entry->value;
}

void number_map_free(struct number_map *map)
{
    free(map->entries);
    *map = (struct number_map){0};
}
