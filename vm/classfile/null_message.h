/* Explains a NullPointerException from the code that threw it: what failed, and which expression was null. */
#pragma once

#include "vm/classfile/classfile.h"

/* Appends HotSpot's message. False if the instruction at `offset` does not throw one by itself, as when the program
 * constructed the exception. */
bool null_message_append(struct text *out, const struct classfile *file, const struct method_info *method,
                         uint32_t offset);
