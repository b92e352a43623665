/* The interpreter's side of probes. `op` is what the instruction does when it is not probed. */
#pragma once

#include "vm/inspect/probes.h"
#include "vm/interp/instruction.h"

bool probe_is_wanted(struct method *method, const struct instruction *at, enum op op);

/* Tells the observers, and stops there if the stop is due. Returns the operation to run, unless an exception is
 * pending. `arrives` is false for an instruction that has begun already, by resolving its operands. */
enum op probe_pass(union value *frame, const struct instruction *at, enum op op, bool arrives);
