/* java.lang.String from C. Functions that return a jref may collect, and return null with an exception pending; their
 * input must not point into the Java heap. */
#pragma once

#include "vm/arena/text.h"
#include "vm/classfile/symbol.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/objects.h"
#include "vm/objects/roots.h"

/* Takes standard and modified UTF-8 alike; a malformed byte becomes U+FFFD. */
jref string_from_utf8(const char *bytes, size_t length);
jref string_from_utf16(const uint16_t *units, size_t count);

const struct symbol *string_to_symbol(jref string);
