/* Converts between strings and the host's bytes. The three usual encodings need no Java, so they work during boot. */
#include "vm/objects/platform_string.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/world/answers.h"

#include <string.h>

enum encoding { ENCODING_UNKNOWN, ENCODING_UTF8, ENCODING_ASCII, ENCODING_LATIN1, ENCODING_OTHER };

enum { ASCII_LIMIT = 0x80, LATIN1_LIMIT = 0x100, REPLACEMENT_CHARACTER = 0xfffd };

static enum encoding encoding MACHINE_STATE;
static const char *encoding_name MACHINE_STATE;

/* Asked for only when a string is not plain ASCII, which all encodings spell alike. */
static enum encoding host_encoding(void)
{
    if (encoding != ENCODING_UNKNOWN)
        return encoding;
    struct world_call call = {.operation = WORLD_platform};
    world_perform(&call);
    LOCAL_TEXT(texts);
    size_t count = world_take_texts(&call, &texts);
    const char *found = "UTF-8", *name = text_chars(&texts);
    for (; count >= 2; count -= 2) {
        const char *value = name + strlen(name) + 1;
        if (strcmp(name, "sun.jnu.encoding") == 0)
            found = value;
        name = value + strlen(value) + 1;
    }
    encoding_name = meta_copy(found, strlen(found));
    encoding = strcmp(found, "UTF-8") == 0                                           ? ENCODING_UTF8
               : strcmp(found, "ANSI_X3.4-1968") == 0                                ? ENCODING_ASCII
               : strcmp(found, "ISO-8859-1") == 0 || strcmp(found, "ISO8859-1") == 0 ? ENCODING_LATIN1
                                                                                     : ENCODING_OTHER;
    return encoding;
}

static jref decode_bytewise(const char *bytes, size_t length, unsigned limit)
{
    uint16_t *units = meta_allocate(length * sizeof *units);
    for (size_t index = 0; index < length; index++)
        units[index] = (uint8_t)bytes[index] < limit ? (uint8_t)bytes[index] : REPLACEMENT_CHARACTER;
    jref string = string_from_utf16(units, length);
    meta_free(units);
    return string;
}

static jref decode_in_java(const char *bytes, size_t length)
{
    jref array = array_new_bytes(bytes, length);
    ROOTED(array);
    jref name = array ? string_new(encoding_name) : 0;
    jref string = name ? call_new("java/lang/String", "([BLjava/lang/String;)V", array, name) : 0;
    return exception_pending() ? 0 : string;
}

/* The library has its own rules for how many characters stand for malformed bytes. */
static jref decode_utf8(const char *bytes, size_t length)
{
    jref string = string_from_utf8(bytes, length);
    if (!string)
        return 0;
    LOCAL_TEXT(again);
    string_to_utf8(string, &again);
    return again.length == length && memcmp(again.chars, bytes, length) == 0 ? string : decode_in_java(bytes, length);
}

jref platform_string_new(const char *bytes, size_t length)
{
    LOCAL_TEXT(copy);
    text_append(&copy, bytes, length);
    bytes = text_chars(&copy);
    size_t plain = 0;
    while (plain < length && (uint8_t)bytes[plain] < ASCII_LIMIT)
        plain++;
    if (plain == length)
        return string_from_utf8(bytes, length);
    switch (host_encoding()) {
    case ENCODING_UTF8:
        return decode_utf8(bytes, length);
    case ENCODING_ASCII:
        return decode_bytewise(bytes, length, ASCII_LIMIT);
    case ENCODING_LATIN1:
        return decode_bytewise(bytes, length, LATIN1_LIMIT);
    default:
        return decode_in_java(bytes, length);
    }
}

static bool is_surrogate_pair(jref string, int32_t index)
{
    return index + 1 < string_length(string) && string_char_at(string, index) >> 10 == 0xd800 >> 10 &&
           string_char_at(string, index + 1) >> 10 == 0xdc00 >> 10;
}

static const char *encode_bytewise(jref string, unsigned limit, struct text *text)
{
    for (int32_t index = 0; index < string_length(string); index++) {
        uint16_t unit = string_char_at(string, index);
        text_append(text, &(char){unit < limit ? (char)unit : '?'}, 1);
        index += is_surrogate_pair(string, index);
    }
    return text_chars(text);
}

static const char *encode_in_java(jref string, struct text *text)
{
    ROOTED(string);
    jref name = string_new(encoding_name);
    jref array = name ? call_virtual(string, "getBytes", "(Ljava/lang/String;)[B", name).ref : 0;
    if (exception_pending())
        return NULL;
    text_append(text, array_elements(array), (size_t)array_length(array));
    return text_chars(text);
}

const char *platform_string_bytes(jref string, struct text *text)
{
    if (!string) {
        throw_null_pointer();
        return NULL;
    }
    int32_t length = string_length(string), plain = 0;
    while (plain < length && string_char_at(string, plain) < ASCII_LIMIT)
        plain++;
    switch (plain == length ? ENCODING_UTF8 : host_encoding()) {
    case ENCODING_UTF8:
        return string_to_utf8(string, text);
    case ENCODING_ASCII:
        return encode_bytewise(string, ASCII_LIMIT, text);
    case ENCODING_LATIN1:
        return encode_bytewise(string, LATIN1_LIMIT, text);
    default:
        return encode_in_java(string, text);
    }
}

ARCHIVE_PART(platform_encoding)
{
    ARCHIVE_BELOW(archive, encoding, ENCODING_OTHER + 1);
    archive_text(archive, &encoding_name);
}
