/* The interpreter's loop. */
#pragma once

#include "vm/interp/frame.h"

/* Runs the activation's one frame from its method's entry until control reaches OP_leave or an exception leaves the
 * frame. With NULL, it only fills op_handlers. */
void handlers_run(struct activation *activation);
