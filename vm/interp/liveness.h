/* Locals that a method will not read again. They are roots here, but need not be in compiled code (section 12.6.1 of
 * the language specification), which is how an object comes to be finalized while one of its methods runs. */
#pragma once

#include "vm/threads/thread.h"

/* Stores null in each such local of the thread's frames, except in those of the boot loader's methods. */
void liveness_forget_dead_locals(const struct thread *thread);
