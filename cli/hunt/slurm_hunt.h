/* hunt --slurm: a job array whose tasks each hunt with a seed of their own, until one finds a failure;
 * or that each hunt a part of a suite. */
#pragma once

#include "analysis/hunt/hunt.h"
#include "cli/flags.h"

/* Returns what `hunt --json` prints, having stored any recording that it names. Exits with a message if it fails. */
json_t *slurm_hunt_run(const struct invocation *invocation, const struct hunt_options *hunting);
/* The same for one module of a suite, whose classes the tasks share. Returns what suite_hunt does. */
json_t *slurm_hunt_suite(const struct invocation *invocation, const struct hunt_options *hunting);
/* For --system, whose value is a file in the working directory. All of that folder travels, and the launch's JDK. */
json_t *slurm_hunt_system(const struct invocation *invocation, const struct hunt_options *hunting);
