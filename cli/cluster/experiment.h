/* The sweep that a command line, or the experiment file that it names, defines. Both functions exit with a message if
 * the user's words are wrong. */
#pragma once

#include "cli/flags.h"
#include "store/experiment.pb-c.h"

/* It lives as long as the process. */
Sweep *experiment_define(const struct invocation *invocation);

Experiment__Goal experiment_goal(const struct invocation *invocation, Experiment__Goal if_absent);
