/* The baseline compiler. */
#pragma once

#include "vm/interp/translation.h"

/* Sets the method's compiled_entry, and its translation's entries and extent. False, with none of them changed, if the
 * space is full. */
bool method_compile(struct method *method);
