/* A hash table from 64-bit numbers to 32-bit ones, in the host's memory. All zero is the empty map. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct number_map {
    struct number_entry *entries;
    size_t count, capacity;
};

/* 0 if there is no such key. */
uint32_t number_map_get(const struct number_map *map, uint64_t key);
/* The place of a key's value, which is 0 for a new key and must then be set to something else. Valid until the next
 * call. */
uint32_t *number_map_at(struct number_map *map, uint64_t key);
void number_map_free(struct number_map *map);
