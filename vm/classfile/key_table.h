/* A small hash table from 64-bit keys to 32-bit values, for the scratch work of parsing and verifying. */
#pragma once

#include "vm/classfile/symbol.h"

/* All zero is the empty table. */
struct key_table {
    struct key_entry *entries;
    uint32_t count, capacity;
};

/* The value of `key`, which is added with the value 0 if it is new. Valid until the next call. */
uint32_t *key_table_at(struct key_table *table, uint64_t key);
void key_table_free(struct key_table *table);

/* Declares an empty table that is freed when its scope ends. */
#define LOCAL_KEY_TABLE(name) struct key_table name __attribute__((cleanup(key_table_free))) = {0}

static inline uint64_t key_of_symbols(const struct symbol *first, const struct symbol *second)
{
    return (uint64_t)narrow_pointer(first) << 32 | narrow_pointer(second);
}
