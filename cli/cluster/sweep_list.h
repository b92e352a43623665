/* The store's sweeps, for `reprise list --sweeps`. */
#pragma once

#include "cli/flags.h"

int sweep_list_print(const struct invocation *invocation);
