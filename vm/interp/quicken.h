/* Resolves an instruction when it first runs. */
#pragma once

#include "vm/interp/translation.h"

/* Fills in the operands of an unresolved instruction of `method`, and returns the operation to run now. That becomes
 * its handler too, unless a class that it needs is still being initialised. May run Java; the result means nothing if
 * an exception is pending. */
enum op quicken(struct method *method, struct instruction *at);
/* For one that is not about to run. It stays unresolved if it needs a class that is not initialised. */
void quicken_ahead(struct method *method, struct instruction *at);
