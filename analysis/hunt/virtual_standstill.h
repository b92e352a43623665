/* What virtual threads have to do with a standstill. They all are daemons, yet the others mostly wait for them. */
#pragma once

#include "vm/arena/text.h"

#include <stdbool.h>

/* If one could run but for the pinning of the carriers, this appends a sentence that names them, and returns true. */
bool virtual_standstill_describe_pinning(struct text *text);
/* Appends a clause that names the program's virtual threads, if it has any. */
void virtual_standstill_describe_waiters(struct text *text);
