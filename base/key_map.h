/* A hash table from 64-bit keys to 64-bit values, in the host's memory. Any key and any value will do.
 *
 * Open addressing with linear probing, at most half full. Key 0 marks a free entry, so its value is kept apart. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct key_map_entry {
    uint64_t key, value;
};

/* All zero is the empty map. To visit the keys but 0, go through `capacity` entries and skip the free ones. */
struct key_map {
    struct key_map_entry *entries;
    size_t count, capacity; /* of the entries */
    uint64_t value_of_zero;
};

/* The key's entry, or the free one where it would be. There must be room. */
static inline struct key_map_entry *key_map_probe(const struct key_map *map, uint64_t key)
{
    for (size_t at = (key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32;; at++) {
        struct key_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

/* 0 if the key is absent. */
static inline uint64_t key_map_get(const struct key_map *map, uint64_t key)
{
    if (!key)
        return map->value_of_zero;
    return map->count ? key_map_probe(map, key)->value : 0;
}

/* The place of the key's value, which starts as 0. Valid until the next call. */
uint64_t *key_map_at(struct key_map *map, uint64_t key);
/* Leaves it empty. */
void key_map_free(struct key_map *map);
