/* Bitmaps with one bit for each 8 bytes of the heap, so that a reference is its own index. Ranges are half open. */
#pragma once

#include "vm/inspect/values.h"

enum { BITMAP_WORD_BITS = 64 };

static inline bool bitmap_test(const uint64_t *bitmap, jref bit)
{
    return bitmap[bit / BITMAP_WORD_BITS] >> bit % BITMAP_WORD_BITS & 1;
}

static inline void bitmap_set(uint64_t *bitmap, jref bit)
{
    bitmap[bit / BITMAP_WORD_BITS] |= 1UL << bit % BITMAP_WORD_BITS;
}

/* The bits of a range that lie in the word of its start. */
static inline uint64_t bitmap_first_mask(jref start, jref end)
{
    uint64_t length = end - start;
    return (length >= BITMAP_WORD_BITS ? ~0UL : (1UL << length) - 1) << start % BITMAP_WORD_BITS;
}

static inline jref bitmap_next_word(jref bit)
{
    return (bit | (BITMAP_WORD_BITS - 1)) + 1;
}

static inline void bitmap_set_range(uint64_t *bitmap, jref start, jref end)
{
    for (; start < end; start = bitmap_next_word(start))
        bitmap[start / BITMAP_WORD_BITS] |= bitmap_first_mask(start, end);
}

static inline void bitmap_clear_range(uint64_t *bitmap, jref start, jref end)
{
    for (; start < end; start = bitmap_next_word(start))
        bitmap[start / BITMAP_WORD_BITS] &= ~bitmap_first_mask(start, end);
}

/* The first bit of the range that has this value, or `end`. */
static inline jref bitmap_find(const uint64_t *bitmap, bool value, jref start, jref end)
{
    for (; start < end; start = bitmap_next_word(start)) {
        uint64_t word = bitmap[start / BITMAP_WORD_BITS];
        uint64_t found = (value ? word : ~word) >> start % BITMAP_WORD_BITS;
        if (found) {
            jref bit = start + (jref)__builtin_ctzl(found);
            return bit < end ? bit : end;
        }
    }
    return end;
}

/* The last set bit from `lowest` to `bit`, both included, or 0. */
static inline jref bitmap_find_back(const uint64_t *bitmap, jref lowest, jref bit)
{
    for (; bit >= lowest; bit = bit / BITMAP_WORD_BITS * BITMAP_WORD_BITS - 1) {
        uint64_t found = bitmap[bit / BITMAP_WORD_BITS] << (BITMAP_WORD_BITS - 1 - bit % BITMAP_WORD_BITS);
        if (found) {
            bit -= (jref)__builtin_clzl(found);
            return bit >= lowest ? bit : 0;
        }
    }
    return 0;
}

/* Written out, since the builtin is a library call where the processor may lack the instruction. */
static inline uint32_t bitmap_word_count(uint64_t word)
{
    word -= word >> 1 & 0x5555555555555555UL;
    word = (word & 0x3333333333333333UL) + (word >> 2 & 0x3333333333333333UL);
    return (uint32_t)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fUL) * 0x0101010101010101UL >> 56);
}
