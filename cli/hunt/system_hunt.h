/* `hunt --system`; and `hunt --faults`, for which one JVM is a system of one driver. */
#pragma once

#include "cli/flags.h"

bool system_hunt_is_meant(const struct invocation *invocation);
/* Returns the exit status. */
int system_hunt_run(const struct invocation *invocation);
