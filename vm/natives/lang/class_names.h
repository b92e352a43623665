/* Between the class names that Java code passes and the VM's symbols. */
#pragma once

#include "vm/classfile/symbol.h"
#include "vm/inspect/values.h"

/* The internal form of a class or package name: its dots become slashes. Never collects. */
const struct symbol *class_name_from_string(jref dotted);
