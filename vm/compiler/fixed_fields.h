/* Optimised code takes a static final field of an initialised class for a constant. Unsafe, JNI, a debugger and old
 * class files can write one all the same, and then the interpreter would see what that code does not. */
#pragma once

#include "vm/classes/class.h"

bool fixed_fields_include(const struct field *field);

/* Before such a write, or before an instruction that makes one is resolved. May discard all compiled code. */
void fixed_fields_note_write(const struct field *field);

static inline void fixed_fields_note_write_at(jref holder, uint64_t offset)
{
    if (__builtin_expect(class_of(holder)->kind == CLASS_MIRROR, 0) && mirror_class(holder) &&
        mirror_class(holder)->state == CLASS_INITIALISED)
        fixed_fields_note_write(layout_field_at(holder, offset));
}
