/* What a failure comes down to: two steps, in two threads, whose order decides it.
 *
 * They are found by experiment, so it does not matter what carries the effect: a field, a lock, a queue, a future, a
 * socket, a file or an interrupt. */
#pragma once

#include "analysis/hunt/trial.h"

#include <jansson.h>

/* Either the plan or the plan without its last choice fails as `verdict` says, and the other passes. Returns the steps
 * as docs/hunt-reference.md has them; NULL unless that choice is of the schedule, and the experiments single two out.
 */
json_t *cause_find(const struct plan *plan, const struct verdict *verdict, bool may_be_warm);
