/* The store's sweeps, for `reprise list --sweeps`. */
#pragma once

#include "cli/flags.h"
#include "store/experiment.pb-c.h"

#include <jansson.h>

int sweep_list_print(const struct invocation *invocation);
/* A row of that list. NULL, having said why, if its results cannot be read. */
json_t *sweep_list_describe(const struct invocation *invocation, const Sweep *sweep);
