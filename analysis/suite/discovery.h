/* Finds the tests of a suite. */
#pragma once

#include "analysis/suite/forks.h"
#include "analysis/suite/selection.h"

/* Adds to `classes` the names of those in a directory or jar, in order, without the anonymous and local ones. */
bool discovery_scan(const char *place, json_t *classes, struct problem *problem);

/* Has the runner list the selected tests of these classes, in forks, since listing may run a class's own code. Returns
 * an object with a member for each test: null, or why that class cannot be run. The stage must be at its gate. */
json_t *discovery_list(struct forks *forks, const json_t *classes, const struct test_selection *selection,
                       struct problem *problem);
