/* From the command line of `hunt` to what a hunt needs. */
#pragma once

#include "analysis/hunt/hunt.h"
#include "cli/flags.h"

/* Exits with a message if the user's words are wrong. The result lives as long as the process. */
const struct hunt_options *hunt_options_prepare(const struct invocation *invocation);
