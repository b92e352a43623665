/* Interned strings. Functions that return a jref may collect, and return null with an exception pending. */
#pragma once

#include "vm/classfile/symbol.h"
#include "vm/objects/roots.h"

/* For String.intern: the table does not keep the string alive. */
jref string_intern(jref string);
/* For literals and names: the string stays for good. */
jref string_intern_symbol(const struct symbol *symbol);

void string_visit_interned(root_visitor visit, void *context);
