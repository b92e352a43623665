/* hunt --jcstress. */
#pragma once

#include "cli/flags.h"

/* Returns the exit status. */
int stress_hunt_run(const struct invocation *invocation);
