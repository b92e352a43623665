/* Where fields lie. Sizes and packing are those of HotSpot 17 with compressed references. */
#pragma once

#include "vm/classes/class.h"

/* Makes class->fields from the class file, adds the injected ones, and lays out an instance. */
void layout_instance(struct class *class);
/* Lays out the static fields from `start` on, and returns the size of the mirror. */
uint32_t layout_statics(struct class *class, uint32_t start);

/* log2 of the size of a value, by descriptor letter. */
uint8_t layout_type_shift(char type);

/* Where objects lie and what their headers hold differs between collectors. A class's `address_words` has a bit for
 * each 4 bytes of an instance that may tell; the last two stand for all from there on. */
enum { LAYOUT_HEADER_WORDS = 0x7, LAYOUT_LAST_WORD = 62 };

/* False if a read of so many bytes gives the same under every collector. Compiled code makes the same test. */
static inline bool layout_may_read_address(const struct class *class, uint64_t offset, size_t bytes)
{
    uint64_t word = offset / sizeof(jref) < LAYOUT_LAST_WORD ? offset / sizeof(jref) : LAYOUT_LAST_WORD;
    return class->address_words >> word & (bytes > sizeof(jref) ? 3 : 1);
}
