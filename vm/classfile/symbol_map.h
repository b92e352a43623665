/* A hash table from symbols to pointers. Its order depends on the keys' text alone, so Java may see it. */
#pragma once

#include "vm/classfile/symbol.h"

struct symbol_map_entry {
    const struct symbol *key;
    void *value;
};

/* All zero is the empty map. To visit it, go through `capacity` entries and skip those whose value is NULL. */
struct symbol_map {
    struct symbol_map_entry *entries;
    uint32_t count, capacity;
};

/* NULL if the key is absent. */
void *symbol_map_get(const struct symbol_map *map, const struct symbol *key);
void symbol_map_put(struct symbol_map *map, const struct symbol *key, void *value);
