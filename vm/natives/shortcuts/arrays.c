/* Comparing and hashing arrays. Filling needs no shortcut, since the optimiser vectorises it. */
#include "vm/natives/shortcuts/operands.h"

#include <emmintrin.h>

size_t first_difference(const void *left, const void *right, size_t count)
{
    const char *a = left, *b = right;
    size_t at = 0;
    for (; count - at >= sizeof(__m128i); at += sizeof(__m128i)) {
        int equal = _mm_movemask_epi8(
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(a + at)), _mm_loadu_si128((const void *)(b + at))));
        if (equal != UINT16_MAX)
            return at + (size_t)__builtin_ctz(~equal);
    }
    while (at < count && a[at] == b[at])
        at++;
    return at;
}

/* Of a place as Unsafe takes it. NULL unless it is whole elements of an array of primitives. */
static const void *bytes_at(const union value *place, int64_t bytes)
{
    if (!place[0].ref || class_of(place[0].ref)->kind != CLASS_PRIMITIVE_ARRAY || place[1].j < ARRAY_HEADER_BYTES)
        return NULL;
    uint8_t shift = class_of(place[0].ref)->element_shift;
    int64_t start = place[1].j - ARRAY_HEADER_BYTES;
    return (start | bytes) & ((1 << shift) - 1)
               ? NULL
               : elements_within(place[0].ref, start >> shift, bytes >> shift, 1UL << shift);
}

static void report_read(const union value *place, int64_t bytes)
{
    uint8_t shift = class_of(place[0].ref)->element_shift;
    shared_elements(place[0].ref, (place[1].j - ARRAY_HEADER_BYTES) >> shift, (bytes + (1 << shift) - 1) >> shift,
                    false);
}

/* A negative result is the complement of how many elements are left to compare, which is none. */
static struct leaf_attempt find_mismatch(union value *args)
{
    int32_t count = args[6].i, shift = args[7].i;
    if (count < 0 || (uint32_t)shift > 3)
        return ATTEMPT_FAILED;
    int64_t bytes = (int64_t)count << shift;
    const void *left = bytes_at(args, bytes), *right = bytes_at(args + 3, bytes);
    if (!left || !right)
        return ATTEMPT_FAILED;
    int32_t at = (int32_t)(first_difference(left, right, (size_t)bytes) >> shift);
    /* What lies behind the difference is not read, and may be far more. */
    for (const union value *place = args; probe_kinds && place <= args + 3; place += 3)
        report_read(place, (int64_t)(at + (at < count)) << shift);
    return ATTEMPT_DONE(int_value(at < count ? at : ~0));
}
SHORTCUT("jdk/internal/util/ArraysSupport", "vectorizedMismatch(Ljava/lang/Object;JLjava/lang/Object;JII)I",
         find_mismatch, SHORTCUT_REPORTS);

/* Four elements at a time, so that only one multiplication in four waits for the one before. */
#define HASH(function, type, start, find)                                                                \
    static struct leaf_attempt function(union value *args)                                               \
    {                                                                                                    \
        if (!args[0].ref)                                                                                \
            return ATTEMPT_FAILED;                                                                       \
        int32_t count = array_length(args[0].ref), i = 0;                                                \
        const type *items = find;                                                                        \
        uint32_t hash = start;                                                                           \
        for (; count - i >= 4; i += 4)                                                                   \
            hash = hash * (31U * 31 * 31 * 31) +                                                         \
                   ((((uint32_t)items[i] * 31 + items[i + 1]) * 31 + items[i + 2]) * 31 + items[i + 3]); \
        for (; i < count; i++)                                                                           \
            hash = hash * 31 + items[i];                                                                 \
        return ATTEMPT_DONE(int_value((int32_t)hash));                                                   \
    }

HASH(hash_latin1, uint8_t, 0, array_elements(args[0].ref))
SHORTCUT("java/lang/StringLatin1", "hashCode([B)I", hash_latin1, 0);
HASH(hash_bytes, int8_t, 1, shared_elements(args[0].ref, 0, count, false))
SHORTCUT("java/util/Arrays", "hashCode([B)I", hash_bytes, SHORTCUT_REPORTS);
HASH(hash_chars, uint16_t, 1, shared_elements(args[0].ref, 0, count, false))
SHORTCUT("java/util/Arrays", "hashCode([C)I", hash_chars, SHORTCUT_REPORTS);
HASH(hash_ints, uint32_t, 1, shared_elements(args[0].ref, 0, count, false))
SHORTCUT("java/util/Arrays", "hashCode([I)I", hash_ints, SHORTCUT_REPORTS);
