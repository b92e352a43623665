/* A debugger asks for a method's lines and variables once, and is given those of its first code. Places in the code
 * that an agent has put there since are translated to that, by line and by name. In the first code they stay as they
 * are. */
#pragma once

#include "debugger/core/frames.h"

/* What the debugger is to be told of this offset. */
uint32_t first_code_offset(const struct method *method, uint32_t offset);
/* Whether a breakpoint at `wanted` in the first code belongs at `offset`. */
bool first_code_is_at(const struct method *method, uint32_t offset, uint32_t wanted);
/* The frame's slot for one that the debugger names; UINT32_MAX if that variable is gone. */
uint32_t first_code_slot(const struct frame *frame, uint32_t slot);
