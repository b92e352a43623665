/* Interned modified-UTF-8 names: equal text means equal pointer. A symbol lasts while the machine points to it. */
#pragma once

#include "vm/arena/arena.h"
#include "vm/arena/pool.h"

struct symbol {
    uint32_t hash; /* of the text alone, so tables keyed by it have the same order everywhere */
    uint32_t length;
    char text[]; /* ends in a zero byte */
};

const struct symbol *symbol_intern(const char *text, size_t length) __attribute__((returns_nonnull));
const struct symbol *symbol_of(const char *text) __attribute__((returns_nonnull));

/* The symbols and their table; and freeing the symbols that are not in use. See vm/reclaiming.c. */
void symbols_visit_blocks(block_visitor visit);
void symbols_sweep(bool (*is_in_use)(void *symbol));

/* The symbol of a string literal, looked up once. */
#define SYMBOL(literal)                                                    \
    ({                                                                     \
        static const struct symbol *symbol_once MACHINE_STATE;             \
        symbol_once ? symbol_once : (symbol_once = symbol_of("" literal)); \
    })
