/* Growable text. */
#include "vm/arena/text.h"

#include "vm/arena/pool.h"

#include <stdio.h>
#include <string.h>

static char *make_room(struct text *text, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = (text->length + length) * 2 + 64;
        text->chars = meta_resize(text->chars, text->capacity);
    }
    return text->chars + text->length;
}

void text_append(struct text *text, const char *chars, size_t length)
{
    char *end = make_room(text, length);
    if (length)
        memcpy(end, chars, length);
    end[length] = 0;
    text->length += length;
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = make_room(text, 0);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(end, room, format, arguments);
    if (length >= room)
        (void)vsnprintf(make_room(text, length), length + 1, format, again);
    va_end(again);
    text->length += length;
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_chars(const struct text *text)
{
    return text->chars ? text->chars : "";
}

void text_free(struct text *text)
{
    meta_free(text->chars);
    *text = (struct text){0};
}
