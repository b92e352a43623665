/* Moves methods between the baseline compiler and the optimiser. */
#pragma once

#include "vm/compiler/exit.h"

/* Acts on the cause of an exit, whose frames are complete and are the activation's. Returns whether the interpreter may
 * go straight back into compiled code, instead of running the instruction itself. Never collects. */
bool promotion_note_exit(const struct exit *exit, union value *frame);

/* Leads a method's new baseline code into its optimised code. */
void promotion_attach_all(struct method *method);
