/* The hunt of one jcstress test: it counts how its trials end, and records the outcomes that are worth a look. */
#pragma once

#include "analysis/hunt/hunt.h"

struct stress_job {
    struct hunt_options options;
    /* Has `test`, and `cases`, each with `outcome` (its id), `expect` and `description`. */
    json_t *listed;
};

/* A job for forks.h, from the gate. Tells `trials` and `outcomes`, or a `refusal`. */
void stress_tally_run(void *stress_job);
