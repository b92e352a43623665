/* What caller-sensitive methods ask of the stack. vm/inspect/stacks.h walks it. */
#pragma once

#include "vm/arena/text.h"
#include "vm/classes/class.h"
#include "vm/inspect/stacks.h"
#include "vm/threads/thread.h"

/* The class of the frame `depth` frames out from the running native method (0), not counting plumbing; or NULL. */
struct class *stack_caller(uint32_t depth);
