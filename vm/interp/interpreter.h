/* What the rest of the machine asks of the interpreter. */
#pragma once

#include "vm/classes/class.h"

/* Makes a method callable, once its other fields are set. It is translated on its first call. */
void interpreter_prepare_method(struct method *method);
/* Sends later calls of a method to another. Call compiler_discard before Java runs on. */
void interpreter_forward_method(struct method *method, struct method *successor);

/* Runs `method` on the current thread until it returns or throws. Use call_method. */
union value interpreter_run(struct method *method, const union value *args, bool is_resumable);

/* The same for frames that have run before. `thaw` lays them out from the activation's `outermost` on; after that it
 * may block and throw, for the call that they are in. */
void interpreter_resume(void (*thaw)(struct activation *activation));

/* The same for the next frames of a thread that is being reentered. */
union value interpreter_reenter(void);

/* Builds the tables that translation needs; called once, before any method is prepared. */
void interpreter_initialise(void);
