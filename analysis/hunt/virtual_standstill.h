/* What virtual threads have to do with a standstill. They all are daemons, yet the others mostly wait for them. */
#pragma once

#include "vm/arena/text.h"

#include <stdbool.h>

struct thread;

/* Whether its wait has a timeout that counts. That of an executor's close does not: it waits again each day. */
bool virtual_standstill_is_timed(const struct thread *thread);
/* Whether a virtual thread waits for a time, and so may yet end the standstill. It searches the heap. */
bool virtual_standstill_has_sleeper(void);

/* If one could run but for the pinning of the carriers, this appends a sentence that names them, and returns true. */
bool virtual_standstill_describe_pinning(struct text *text);
/* Appends a clause that names the program's virtual threads, if it has any. */
void virtual_standstill_describe_waiters(struct text *text);
