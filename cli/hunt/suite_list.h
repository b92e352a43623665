/* The latest hunts of suites, each a small file in the store's folder `suites`. It has the tests' names and outcomes;
 * what a test printed or threw is in its recording alone, and goes with that. */
#pragma once

#include "cli/flags.h"

#include <jansson.h>

/* Its whole path. The first call decides, so make one before the directory changes. */
const char *suite_list_folder(const struct invocation *invocation);
/* A failure gets a warning, since the hunt's own report is whole without it. */
void suite_list_add(const struct invocation *invocation, const json_t *result);
/* For `list --suites`. Returns the exit status. */
int suite_list_print(const struct invocation *invocation);
