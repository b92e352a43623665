/* hunt --suite, --build, and --from a build tool's recording. */
#pragma once

#include "cli/flags.h"

/* Exits with a message if a flag that only a suite takes is given for none. */
bool suite_hunt_is_meant(const struct invocation *invocation);
/* Prints the result, and returns the exit status. */
int suite_hunt_run(const struct invocation *invocation);
