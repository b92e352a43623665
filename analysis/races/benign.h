/* The races that the class library has on purpose. */
#pragma once

#include "vm/inspect/classes.h"

/* Whether the class is the library's, and is written to be shared without locks or to cache without them. */
bool benign_class(const struct class *class);
bool benign_field(const struct field *field, const struct class *of_object);
