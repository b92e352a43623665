/* Recognises deadlocks, and names their cycles. */
#pragma once

#include "analysis/hunt/verdict.h"

/* For a current thread that has just blocked: whether that closes a cycle of locks, which nothing can break. */
bool deadlocks_find_closed(struct verdict *verdict);

/* Looks for a cycle of any waits without a timeout. Another thread may yet break such a one, so it is a deadlock only
 * once it has lasted. Returns 0 if there is none that holds up a thread which is virtual or no daemon, and otherwise
 * a number that stays the same until one of its threads runs. */
uint64_t deadlocks_find_any(struct verdict *verdict);

/* Whether every thread that is no daemon waits without a timeout. */
bool deadlocks_is_standstill(void);
/* When nothing will ever run again: names a cycle if there is one, and otherwise the threads. */
struct verdict deadlocks_verdict_of_standstill(void);
