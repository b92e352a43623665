/* A class file that revises another: the same class with other code, as an agent gives it. */
#pragma once

#include "vm/classfile/classfile.h"

/* NULL if only code and attributes differ. Otherwise what the revision tries, in HotSpot's words. */
const char *revision_forbidden_change(const struct classfile *file, const struct classfile *revision);

/* The revision's method with the name and descriptor of `method`, or NULL. */
struct method_info *revision_find_method(const struct classfile *revision, const struct method_info *method);

/* Whether the revision starts with the constants that `file` was parsed with, as those made by ASM mostly do. Then
 * equal bytes of code mean the same in both. */
bool revision_keeps_constants(const struct classfile *file, const struct classfile *revision);
bool revision_has_same_code(const struct method_info *method, const struct method_info *revised);

/* Whether one constant pool has room for both. */
bool revision_fits(const struct classfile *file, const struct classfile *revision);
/* Appends the revision's constants to the file's, and renumbers the revision's code to match, in place. Every index and
 * pointer that was valid for the file stays so. */
void revision_merge(struct classfile *file, struct classfile *revision);
