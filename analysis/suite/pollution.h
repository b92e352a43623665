/* Finds tests whose outcome depends on those that ran before them in the same machine. */
#pragma once

#include "analysis/hunt/trial.h"

#include <jansson.h>

/* For a job of analysis/suite/forks.h. Runs the tests in the order of `tests`, an array of their names. `ticks` has, by
 * name, what each took alone, and `failed` those that failed alone.
 *
 * It tells {test, after} of one that passes alone and fails after these others, and {test, needs} of one that fails
 * alone and passes after those. Each list is as short as halving it makes it. */
void pollution_search(const json_t *tests, const json_t *ticks, const json_t *failed);
