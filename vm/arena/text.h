/* Text that is built piece by piece in the METADATA arena. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* All zero is the empty text. */
struct text {
    char *chars;
    size_t length, capacity;
};

void text_append(struct text *text, const char *chars, size_t length);
void text_printf(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(struct text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
/* The text with a terminating zero; valid until the text changes. */
const char *text_chars(const struct text *text);
void text_free(struct text *text);

/* Declares an empty text that is freed when its scope ends. */
#define LOCAL_TEXT(name) struct text name __attribute__((cleanup(text_free))) = {0}
