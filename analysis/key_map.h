/* A hash table from 64-bit keys that are well mixed and not 0, to numbers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct key_entry {
    uint64_t key, value;
};

/* All zero is the empty map. */
struct key_map {
    struct key_entry *entries;
    size_t count, capacity;
};

/* The key's entry, or the empty one where it would be. There must be room. */
static inline struct key_entry *key_map_entry(const struct key_map *map, uint64_t key)
{
    for (size_t at = key >> 16;; at++) {
        struct key_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

/* 0 if the key is absent. */
static inline uint64_t key_map_get(const struct key_map *map, uint64_t key)
{
    return map->count ? key_map_entry(map, key)->value : 0;
}

/* The key's value, which starts as 0. Valid until the next addition. */
uint64_t *key_map_at(struct key_map *map, uint64_t key);
void key_map_free(struct key_map *map);
