/* Interned strings. Functions that return a jref may collect, and return null with an exception pending. */
#pragma once

#include "vm/classfile/symbol.h"
#include "vm/control/evaluation.h"
#include "vm/objects/roots.h"

struct class;

/* For a literal or a name of a class's. The string stays for good, unless that class can be unloaded. */
jref string_intern_symbol(const struct class *of, const struct symbol *symbol);

void string_visit_interned(root_visitor visit, void *context);
