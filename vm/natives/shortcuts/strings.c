/* Comparing, searching and coding strings, 16 bytes at a time with the instructions that every x86-64 processor has. */
#include "vm/natives/shortcuts/operands.h"

#include <emmintrin.h>
#include <string.h>

#define CODING "java/lang/StringCoding"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"

enum { STEP = sizeof(__m128i), LAST_ASCII = 0x7f, LAST_LATIN1 = 0xff };

static inline __m128i load(const void *place)
{
    return _mm_loadu_si128(place);
}

static int32_t count_ascii(const int8_t *bytes, int32_t count)
{
    int32_t i = 0;
    while (count - i >= 4 * STEP && !_mm_movemask_epi8(load(bytes + i) | load(bytes + i + STEP) |
                                                       load(bytes + i + 2 * STEP) | load(bytes + i + 3 * STEP)))
        i += 4 * STEP;
    while (count - i >= STEP && !_mm_movemask_epi8(load(bytes + i)))
        i += STEP;
    while (i < count && bytes[i] >= 0)
        i++;
    return i;
}

static struct leaf_attempt count_positives(union value *args)
{
    const int8_t *bytes = elements_within(args[0].ref, args[1].i, args[2].i, 1);
    return bytes ? ATTEMPT_DONE(int_value(count_ascii(bytes, args[2].i))) : ATTEMPT_FAILED;
}
SHORTCUT(CODING, "countPositives([BII)I", count_positives, 0);

static struct leaf_attempt has_negatives(union value *args)
{
    struct leaf_attempt count = count_positives(args);
    return (struct leaf_attempt){bool_value(count.result.i != args[2].i), count.is_done};
}
SHORTCUT(CODING, "hasNegatives([BII)Z", has_negatives, 0);

/* The arguments are a source and an index, a target and an index, and a count. Stops before a char above `last`. */
static inline struct leaf_attempt narrow(const union value *args, const uint16_t *chars, uint16_t last)
{
    int32_t count = args[4].i, i = 0;
    uint8_t *bytes = elements_within(args[2].ref, args[3].i, count, 1);
    if (!chars || !bytes || args[0].ref == args[2].ref)
        return ATTEMPT_FAILED;
    for (; count - i >= STEP; i += STEP) {
        __m128i low = load(chars + i), high = load(chars + i + STEP / 2);
        if (_mm_movemask_epi8(_mm_cmpeq_epi8((low | high) & _mm_set1_epi16((int16_t)~last), _mm_setzero_si128())) !=
            UINT16_MAX)
            break;
        _mm_storeu_si128((void *)(bytes + i), _mm_packus_epi16(low, high));
    }
    for (; i < count && chars[i] <= last; i++)
        bytes[i] = (uint8_t)chars[i];
    return ATTEMPT_DONE(int_value(i));
}

static struct leaf_attempt encode_ascii(union value *args)
{
    return narrow(args, shared_elements(args[0].ref, args[1].i, args[4].i, false), LAST_ASCII);
}
SHORTCUT(CODING, "implEncodeAsciiArray([CI[BII)I", encode_ascii, SHORTCUT_WRITES | SHORTCUT_REPORTS);

static struct leaf_attempt encode_latin1(union value *args)
{
    return narrow(args, shared_elements(args[0].ref, args[1].i, args[4].i, false), LAST_LATIN1);
}
SHORTCUT("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray([CI[BII)I", encode_latin1,
         SHORTCUT_WRITES | SHORTCUT_REPORTS);

static struct leaf_attempt encode_string_in_latin1(union value *args)
{
    return narrow(args, elements_within(args[0].ref, args[1].i, args[4].i, sizeof(uint16_t)), LAST_LATIN1);
}
SHORTCUT(CODING, "implEncodeISOArray([BI[BII)I", encode_string_in_latin1, SHORTCUT_WRITES);

/* JDKs differ in what they return if a char does not fit, so that is left to the bytecode. It writes the bytes before
 * that char again. */
static struct leaf_attempt only_if_whole(struct leaf_attempt narrowed, const union value *args)
{
    return narrowed.result.i == args[4].i ? narrowed : ATTEMPT_FAILED;
}

static struct leaf_attempt compress_chars(union value *args)
{
    return only_if_whole(encode_latin1(args), args);
}
SHORTCUT(UTF16, "compress([CI[BII)I", compress_chars, SHORTCUT_WRITES | SHORTCUT_REPORTS);

static struct leaf_attempt compress_string(union value *args)
{
    return only_if_whole(encode_string_in_latin1(args), args);
}
SHORTCUT(UTF16, "compress([BI[BII)I", compress_string, SHORTCUT_WRITES);

static inline struct leaf_attempt widen(const union value *args, uint16_t *chars)
{
    int32_t count = args[4].i, i = 0;
    const uint8_t *bytes = elements_within(args[0].ref, args[1].i, count, 1);
    if (!chars || !bytes || args[0].ref == args[2].ref)
        return ATTEMPT_FAILED;
    for (; count - i >= STEP; i += STEP) {
        _mm_storeu_si128((void *)(chars + i), _mm_unpacklo_epi8(load(bytes + i), _mm_setzero_si128()));
        _mm_storeu_si128((void *)(chars + i + STEP / 2), _mm_unpackhi_epi8(load(bytes + i), _mm_setzero_si128()));
    }
    for (; i < count; i++)
        chars[i] = bytes[i];
    return ATTEMPT_DONE(NO_VALUE);
}

static struct leaf_attempt inflate_to_chars(union value *args)
{
    return widen(args, shared_elements(args[2].ref, args[3].i, args[4].i, true));
}
SHORTCUT(LATIN1, "inflate([BI[CII)V", inflate_to_chars, SHORTCUT_WRITES | SHORTCUT_REPORTS);

static struct leaf_attempt inflate_to_string(union value *args)
{
    return widen(args, elements_within(args[2].ref, args[3].i, args[4].i, sizeof(uint16_t)));
}
SHORTCUT(LATIN1, "inflate([BI[BII)V", inflate_to_string, SHORTCUT_WRITES);

static struct leaf_attempt are_equal(union value *args)
{
    jref left = args[0].ref, right = args[1].ref;
    if (!left || !right)
        return ATTEMPT_FAILED;
    size_t count = (size_t)array_length(left);
    const uint64_t *a = array_elements(left), *b = array_elements(right);
    if (array_length(left) != array_length(right) || count > 4 * STEP)
        return ATTEMPT_DONE(bool_value(array_length(left) == array_length(right) && memcmp(a, b, count) == 0));
    /* Most strings are short, and an array fills whole words. */
    for (; count >= sizeof *a; count -= sizeof *a)
        if (*a++ != *b++)
            return ATTEMPT_DONE(bool_value(false));
    return ATTEMPT_DONE(bool_value(!count || !((*a ^ *b) << (64 - 8 * count))));
}
SHORTCUT(LATIN1, "equals([B[B)Z", are_equal, 0);
SHORTCUT(UTF16, "equals([B[B)Z", are_equal, 0);

static struct leaf_attempt compare(union value *args)
{
    int32_t count = args[2].i < args[3].i ? args[2].i : args[3].i;
    const uint8_t *left = elements_within(args[0].ref, 0, count, 1), *right = elements_within(args[1].ref, 0, count, 1);
    if (!left || !right)
        return ATTEMPT_FAILED;
    size_t at = first_difference(left, right, (size_t)count);
    return ATTEMPT_DONE(int_value(at < (size_t)count ? left[at] - right[at] : args[2].i - args[3].i));
}
SHORTCUT(LATIN1, "compareTo([B[BII)I", compare, 0);

static struct leaf_attempt find_char(union value *args)
{
    int64_t from = args[2].i, count = args[3].i - from;
    const char *bytes = elements_within(args[0].ref, from, count, 1);
    if (!bytes || (uint32_t)args[1].i > LAST_LATIN1)
        return ATTEMPT_FAILED;
    const char *found = memchr(bytes, args[1].i, (size_t)count);
    return ATTEMPT_DONE(int_value(found ? (int32_t)(from + (found - bytes)) : -1));
}
SHORTCUT(LATIN1, "indexOfChar([BIII)I", find_char, 0);

/* Only the places that have the right first and last byte are compared. */
static struct leaf_attempt find_string(union value *args)
{
    int32_t length = args[3].i, at = args[4].i;
    const char *text = elements_within(args[0].ref, 0, args[1].i, 1),
               *wanted = elements_within(args[2].ref, 0, length, 1);
    if (!text || !wanted || length == 0 || at < 0)
        return ATTEMPT_FAILED;
    int64_t end = (int64_t)args[1].i - length + 1;
    for (__m128i first = _mm_set1_epi8(wanted[0]), last = _mm_set1_epi8(wanted[length - 1]); end - at >= STEP;
         at += STEP)
        for (int likely = _mm_movemask_epi8(_mm_cmpeq_epi8(load(text + at), first) &
                                            _mm_cmpeq_epi8(load(text + at + length - 1), last));
             likely; likely &= likely - 1)
            if (memcmp(text + at + __builtin_ctz(likely), wanted, (size_t)length) == 0)
                return ATTEMPT_DONE(int_value(at + __builtin_ctz(likely)));
    while (at < end && (text[at] != wanted[0] || memcmp(text + at, wanted, (size_t)length) != 0))
        at++;
    return ATTEMPT_DONE(int_value(at < end ? at : -1));
}
SHORTCUT(LATIN1, "indexOf([BI[BII)I", find_string, 0);

static struct leaf_attempt compare_wide(union value *args)
{
    int32_t count = args[2].i < args[3].i ? args[2].i : args[3].i;
    const uint16_t *left = elements_within(args[0].ref, 0, count, sizeof *left),
                   *right = elements_within(args[1].ref, 0, count, sizeof *right);
    if (!left || !right)
        return ATTEMPT_FAILED;
    size_t at = first_difference(left, right, (size_t)count * sizeof *left) / sizeof *left;
    return ATTEMPT_DONE(int_value(at < (size_t)count ? left[at] - right[at] : args[2].i - args[3].i));
}
SHORTCUT(UTF16, "compareValues([B[BII)I", compare_wide, 0);

/* The first place from `at` on that has `first`, and `last` so many chars later; or one that is not before `end`. */
static int64_t find_ends(const uint16_t *text, int64_t at, int64_t end, uint16_t first, int32_t later, uint16_t last)
{
    for (; end - at >= STEP / 2; at += STEP / 2) {
        int found = _mm_movemask_epi8(_mm_cmpeq_epi16(load(text + at), _mm_set1_epi16((int16_t)first)) &
                                      _mm_cmpeq_epi16(load(text + at + later), _mm_set1_epi16((int16_t)last)));
        if (found)
            return at + __builtin_ctz(found) / 2;
    }
    while (at < end && (text[at] != first || text[at + later] != last))
        at++;
    return at;
}

static struct leaf_attempt find_wide_char(union value *args)
{
    const uint16_t *text = elements_within(args[0].ref, 0, args[3].i, sizeof *text);
    uint16_t wanted = (uint16_t)args[1].i;
    if (!text || wanted != args[1].i || args[2].i < 0 || args[2].i > args[3].i)
        return ATTEMPT_FAILED;
    int64_t at = find_ends(text, args[2].i, args[3].i, wanted, 0, wanted);
    return ATTEMPT_DONE(int_value(at < args[3].i ? (int32_t)at : -1));
}
SHORTCUT(UTF16, "indexOfChar([BIII)I", find_wide_char, 0);

static inline uint16_t char_in(const void *string, size_t char_bytes, int32_t index)
{
    return char_bytes == 1 ? ((const uint8_t *)string)[index] : ((const uint16_t *)string)[index];
}

static inline struct leaf_attempt find_in_wide(const union value *args, size_t char_bytes)
{
    int32_t length = args[3].i;
    const uint16_t *text = elements_within(args[0].ref, 0, args[1].i, sizeof *text);
    const void *wanted = elements_within(args[2].ref, 0, length, char_bytes);
    if (!text || !wanted || length == 0 || args[4].i < 0)
        return ATTEMPT_FAILED;
    uint16_t first = char_in(wanted, char_bytes, 0), last = char_in(wanted, char_bytes, length - 1);
    for (int64_t at = args[4].i, end = (int64_t)args[1].i - length + 1;
         (at = find_ends(text, at, end, first, length - 1, last)) < end; at++) {
        int32_t equal = 1;
        while (equal < length && text[at + equal] == char_in(wanted, char_bytes, equal))
            equal++;
        if (equal == length)
            return ATTEMPT_DONE(int_value((int32_t)at));
    }
    return ATTEMPT_DONE(int_value(-1));
}

static struct leaf_attempt find_wide_string(union value *args)
{
    return find_in_wide(args, sizeof(uint16_t));
}
SHORTCUT(UTF16, "indexOfUnsafe([BI[BII)I", find_wide_string, 0);

static struct leaf_attempt find_narrow_string(union value *args)
{
    return find_in_wide(args, 1);
}
SHORTCUT(UTF16, "indexOfLatin1Unsafe([BI[BII)I", find_narrow_string, 0);
