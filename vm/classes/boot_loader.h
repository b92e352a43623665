/* Where the boot loader finds classes: --patch-module, the JDK's image, and -Xbootclasspath/a. */
#pragma once

#include "vm/classes/class.h"

/* Defines a class that the boot loader does not have yet. May collect. NULL, with nothing pending, if it is absent. */
struct class *boot_loader_define(const struct symbol *name);
