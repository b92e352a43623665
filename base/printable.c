/* Escaping untrusted text. */
#include "base/printable.h"

#include "base/bytes.h"
#include "base/problem.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <inttypes.h>
#include <pcre2.h>
#include <string.h>

/* The length of the UTF-8 character that `bytes` starts with, or 0 if it starts with none. */
static size_t character_length(const char *bytes, size_t available)
{
    if ((uint8_t)bytes[0] < 0x80)
        return 1;
    for (size_t length = 2; length <= 4 && length <= available; length++) {
        json_t *valid = json_stringn(bytes, length);
        if (valid) {
            json_decref(valid);
            return length;
        }
    }
    return 0;
}

/* Whether a character beyond ASCII has no shape of its own: controls, format characters such as the bidirectional
 * overrides, line and paragraph separators, and whatever else Unicode tells a display to ignore. */
static bool is_invisible(const char *character, size_t length)
{
    static _Thread_local pcre2_code *pattern;
    static _Thread_local pcre2_match_data *match;
    if (!pattern) {
        pattern =
            problem_require_memory(pcre2_compile((PCRE2_SPTR) "[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\p{DI}]",
                                                 PCRE2_ZERO_TERMINATED, PCRE2_UTF, &(int){0}, &(size_t){0}, NULL));
        match = problem_require_memory(pcre2_match_data_create(1, NULL));
    }
    return pcre2_match(pattern, (PCRE2_SPTR)character, length, 0, 0, match, NULL) != PCRE2_ERROR_NOMATCH;
}

/* `length` is what character_length gave. */
static bool needs_escape(const char *character, size_t length)
{
    return length > 1 ? is_invisible(character, length) : !length || *character < ' ' || *character == 0x7f;
}

static void append_escape(struct buffer *safe, const char *character, size_t length)
{
    if (length <= 1) {
        char escape[sizeof "\\xNN"];
        buffer_append(safe, escape, snprintf(escape, sizeof escape, "\\x%02x", (uint8_t)*character));
        return;
    }
    /* JSON spells a character as Java does, so the user can search the source for it. */
    json_t *string = problem_require_memory(json_stringn(character, length));
    char quoted[sizeof "'\\uNNNN\\uNNNN'"];
    size_t quoted_length = json_dumpb(string, quoted, sizeof quoted, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    buffer_append(safe, quoted + 1, quoted_length - 2);
    json_decref(string);
}

static void print_escaped(FILE *stream, const char *text, const char *allowed_controls)
{
    LOCAL_BUFFER(safe);
    for (size_t left = strlen(text); left;) {
        size_t length = character_length(text, left), taken = length ? length : 1;
        if (needs_escape(text, length) && !strchr(allowed_controls, *text))
            append_escape(&safe, text, length);
        else
            buffer_append(&safe, text, length);
        text += taken;
        left -= taken;
    }
    if (safe.length)
        fwrite(safe.data, 1, safe.length, stream);
}

bool printable_as_it_is(const char *text)
{
    for (size_t left = strlen(text); left;) {
        size_t length = character_length(text, left);
        if (needs_escape(text, length))
            return false;
        text += length;
        left -= length;
    }
    return true;
}

void printable_print(FILE *stream, const char *text)
{
    print_escaped(stream, text, "");
}

void printable_print_lines(FILE *stream, const char *text)
{
    print_escaped(stream, text, "\n\t");
}

json_t *printable_json_bytes(const void *bytes, size_t length)
{
    LOCAL_BUFFER(valid);
    buffer_extend(&valid, 0);
    for (size_t done = 0; done < length;) {
        static const char replacement[] = "\ufffd";
        const char *next = (const char *)bytes + done;
        size_t taken = character_length(next, length - done);
        buffer_append(&valid, taken ? next : replacement, taken ? taken : strlen(replacement));
        done += taken ? taken : 1;
    }
    return json_stringn((const char *)valid.data, valid.length);
}

json_t *printable_json(const char *text)
{
    return text ? printable_json_bytes(text, strlen(text)) : json_null();
}

json_t *printable_json_hex(uint64_t bits)
{
    return json_sprintf("%016" PRIx64, bits);
}
