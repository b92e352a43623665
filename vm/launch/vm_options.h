/* The options that `java` passes on to its VM, as opposed to those of its launcher. They go into `options`. */
#pragma once

#include "vm/launch/options.h"

/* Sets the defaults, and the properties that describe the VM. */
void vm_options_begin(void);
/* Takes one option, which must live as long as the machine. False with a message in `error`. */
bool vm_options_take(const char *option, struct text *error);
/* Refuses options that nobody knew, unless that was turned off, and adds what follows from the others. */
bool vm_options_end(struct text *error);

/* Keeps both strings. */
void vm_options_set_property(const char *name, const char *value);
