/* java.lang.String from C. Functions that return a jref may collect, and return null with an exception pending; their
 * input must not point into the Java heap. */
#pragma once

#include "vm/arena/text.h"
#include "vm/classfile/symbol.h"
#include "vm/objects/roots.h"

/* Takes standard and modified UTF-8 alike; a malformed byte becomes U+FFFD. */
jref string_from_utf8(const char *bytes, size_t length);
/* The same for text that ends in a zero byte; null for NULL. */
jref string_new(const char *text);
jref string_from_utf16(const uint16_t *units, size_t count);

int32_t string_length(jref string);
uint16_t string_char_at(jref string, int32_t index);

/* Appends standard UTF-8, as the outside wants it; a lone surrogate becomes '?'. Returns text_chars(text). */
const char *string_to_utf8(jref string, struct text *text);
/* Appends modified UTF-8, as class files have it. Returns text_chars(text). */
const char *string_to_modified_utf8(jref string, struct text *text);
const struct symbol *string_to_symbol(jref string);
