/* A class file that replaces another: the same class with other code, as an agent gives it. */
#pragma once

#include "vm/classfile/classfile.h"

/* NULL if only code and attributes differ. Otherwise what the replacement tries, in HotSpot's words. */
const char *replacement_forbidden_change(const struct classfile *file, const struct classfile *replacement);

/* The replacement's method with the name and descriptor of `method`, or NULL. */
struct method_info *replacement_find_method(const struct classfile *replacement, const struct method_info *method);

/* Whether the replacement starts with the constants that `file` was parsed with, as those made by ASM mostly do. Then
 * equal bytes of code mean the same in both. */
bool replacement_keeps_constants(const struct classfile *file, const struct classfile *replacement);
bool replacement_has_same_code(const struct method_info *method, const struct method_info *revised);

/* Whether one constant pool has room for both. */
bool replacement_fits(const struct classfile *file, const struct classfile *replacement);
/* Appends the replacement's constants to the file's, and renumbers the replacement's code to match, in place. Every
 * index and pointer that was valid for the file stays so. */
void replacement_merge(struct classfile *file, struct classfile *replacement);
/* After that, gives the file the replacement's annotations and the like, which it renumbers in place too. `base` is how
 * many constants the file had before. */
void replacement_adopt_attributes(struct classfile *file, const struct classfile *replacement, uint16_t base);
