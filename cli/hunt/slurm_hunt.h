/* hunt --slurm: a job array whose tasks each hunt with a seed of their own, until one finds a failure. */
#pragma once

#include "analysis/hunt/hunt.h"
#include "cli/flags.h"

/* Returns what `hunt --json` prints, having stored any recording that it names. Exits with a message if it fails. */
json_t *slurm_hunt_run(const struct invocation *invocation, const struct hunt_options *hunting);
