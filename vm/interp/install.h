/* Gives instructions their handlers. The site keeps the plain operation, so a handler can always be chosen again. */
#pragma once

#include "vm/interp/translation.h"
#include "vm/natives/native.h"

/* For a method that has just got its translation. */
void install_method(struct method *method);
/* For a method that has just been compiled. */
void install_again(struct method *method);
/* Changes the operation of one instruction. */
void install_operation(struct method *method, struct instruction *at, enum op op);
/* Chooses again in all code. */
void install_everywhere(void);
/* Asks anew which instructions are probed. Their handlers are still to be chosen. */
void install_probes_everywhere(void);

void install_forget_unloaded(void);

/* Has a native method call the function from now on. False if that is NULL. */
bool install_native(struct method *method, native_function function);
