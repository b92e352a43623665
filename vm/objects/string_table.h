/* Interned strings. Functions that return a jref may collect, and return null with an exception pending. */
#pragma once

#include "vm/classfile/symbol.h"
#include "vm/control/evaluation.h"
#include "vm/objects/roots.h"

/* For literals and names: the string stays for good. */
jref string_intern_symbol(const struct symbol *symbol);

void string_visit_interned(root_visitor visit, void *context);
