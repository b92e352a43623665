/* Escaping untrusted text. */
#include "replay/printable.h"

#include "store/bytes.h"

#include <inttypes.h>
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

static void print_escaped(FILE *stream, const char *text, const char *allowed_controls)
{
    LOCAL_BUFFER(safe);
    for (size_t left = strlen(text); left;) {
        size_t length = character_length(text, left);
        uint8_t first = text[0];
        bool is_control = first < 0x20 || first == 0x7f || (first == 0xc2 && (uint8_t)text[1] < 0xa0);
        if (!length || (is_control && !strchr(allowed_controls, *text))) {
            char escape[5];
            buffer_append(&safe, escape, snprintf(escape, sizeof escape, "\\x%02x", first));
            length = 1;
        } else {
            buffer_append(&safe, text, length);
        }
        text += length;
        left -= length;
    }
    if (safe.length)
        fwrite(safe.data, 1, safe.length, stream);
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
