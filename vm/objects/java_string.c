/* Strings. A string is Latin-1 whenever it can be, since equals compares coders. */
#include "vm/objects/java_string.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/objects/object.h"

#include <string.h>

enum { CODER_LATIN1, CODER_UTF16, REPLACEMENT = 0xfffd, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };

#define VALUE_OFFSET LIBRARY_FIELD(string_bytes)
#define CODER(string) OBJECT_FIELD(uint8_t, string, LIBRARY_FIELD(string_coder))

static jref wrap(jref bytes, uint8_t coder)
{
    ROOTED(bytes);
    struct class *class = bytes ? KNOWN_CLASS("java/lang/String") : NULL;
    jref string = class ? object_new(class) : 0;
    if (string) {
        object_set_ref(string, VALUE_OFFSET, bytes);
        CODER(string) = coder;
    }
    return string;
}

jref string_from_utf16(const uint16_t *units, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (units[i] > UINT8_MAX)
            return wrap(array_new_bytes(units, count * sizeof *units), CODER_UTF16);
    jref bytes = array_new_primitive('B', (int32_t)count);
    for (size_t i = 0; bytes && i < count; i++)
        ((uint8_t *)array_elements(bytes))[i] = (uint8_t)units[i];
    return wrap(bytes, CODER_LATIN1);
}

/* Unlike a strict decoder, this takes the surrogates and the two-byte zero of modified UTF-8. */
static uint32_t decode_utf8(const uint8_t **at, const uint8_t *end)
{
    uint32_t point = *(*at)++;
    if (point < 0x80)
        return point;
    int following = point >= 0xf8 ? 0 : point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : point >= 0xc0;
    if (following == 0 || end - *at < following)
        return REPLACEMENT;
    point &= 0x3fU >> following;
    for (int i = 0; i < following; i++) {
        if (((*at)[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        point = point << 6 | ((*at)[i] & 0x3f);
    }
    *at += following;
    return point <= 0x10ffff ? point : REPLACEMENT;
}

jref string_from_utf8(const char *bytes, size_t length)
{
    const uint8_t *at = (const uint8_t *)bytes, *end = at + length;
    size_t ascii = 0;
    while (ascii < length && at[ascii] < 0x80)
        ascii++;
    if (ascii == length)
        return wrap(array_new_bytes(bytes, length), CODER_LATIN1);
    uint16_t *units = meta_allocate(length * sizeof *units);
    size_t count = 0;
    while (at < end) {
        uint32_t point = decode_utf8(&at, end);
        if (point > UINT16_MAX) {
            units[count++] = (uint16_t)(HIGH_SURROGATE + ((point - 0x10000) >> 10));
            point = LOW_SURROGATE + (point & 0x3ff);
        }
        units[count++] = (uint16_t)point;
    }
    jref string = string_from_utf16(units, count);
    meta_free(units);
    return string;
}

jref string_new(const char *text)
{
    return text ? string_from_utf8(text, strlen(text)) : 0;
}

int32_t string_length(jref string)
{
    return array_length(object_ref(string, VALUE_OFFSET)) >> CODER(string);
}

uint16_t string_char_at(jref string, int32_t index)
{
    const void *elements = array_elements(object_ref(string, VALUE_OFFSET));
    return CODER(string) == CODER_LATIN1 ? ((const uint8_t *)elements)[index] : ((const uint16_t *)elements)[index];
}

static void append_utf8(struct text *text, uint32_t point, bool modified)
{
    int following = point > UINT16_MAX ? 3 : point >= 0x800 ? 2 : point >= 0x80 || (modified && point == 0);
    char bytes[4] = {(char)(following ? 0xff80U >> following | point >> 6 * following : point)};
    for (int i = 1; i <= following; i++)
        bytes[i] = (char)(0x80 | (point >> 6 * (following - i) & 0x3f));
    text_append(text, bytes, (size_t)following + 1);
}

static const char *encode(jref string, struct text *text, bool modified)
{
    int32_t length = string_length(string), i = 0;
    const char *latin1 = array_elements(object_ref(string, VALUE_OFFSET));
    while (CODER(string) == CODER_LATIN1 && i < length && latin1[i] > 0)
        i++;
    text_append(text, latin1, (size_t)i);
    for (; i < length; i++) {
        uint32_t point = string_char_at(string, i);
        if (!modified && (point & 0xf800) == HIGH_SURROGATE) {
            bool paired =
                point < LOW_SURROGATE && i + 1 < length && (string_char_at(string, i + 1) & 0xfc00) == LOW_SURROGATE;
            point = paired ? 0x10000 + ((point & 0x3ff) << 10) + (string_char_at(string, ++i) & 0x3ff) : '?';
        }
        append_utf8(text, point, modified);
    }
    return text_chars(text);
}

const char *string_to_utf8(jref string, struct text *text)
{
    return encode(string, text, false);
}

const char *string_to_modified_utf8(jref string, struct text *text)
{
    return encode(string, text, true);
}

const struct symbol *string_to_symbol(jref string)
{
    LOCAL_TEXT(text);
    encode(string, &text, true);
    return symbol_intern(text_chars(&text), text.length);
}
