/* Strings as the host spells paths, arguments and messages: in the encoding that sun.jnu.encoding names.
 *
 * Both directions may collect, since an uncommon encoding is left to the class library. */
#pragma once

#include "vm/arena/text.h"
#include "vm/inspect/values.h"

/* Null with an exception pending. `bytes` may be the world's output, but must not point into the Java heap. */
jref platform_string_new(const char *bytes, size_t length);

/* Appends the string's bytes and returns text_chars(text); NULL with an exception pending, as for a null string. */
const char *platform_string_bytes(jref string, struct text *text);
