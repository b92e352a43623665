/* The sweep that a command line, or the experiment file that it names, defines. Both functions exit with a message if
 * the user's words are wrong. */
#pragma once

#include "cli/flags.h"
#include "cluster/sweep/ranking.h"

struct sweep_plan {
    Sweep *sweep;    /* it lives as long as the process */
    uint32_t rounds; /* of measuring the best few again */
};

struct sweep_plan experiment_define(const struct invocation *invocation);

/* That of --goal, or else the experiment's. */
struct goal experiment_goal(const struct invocation *invocation, const Experiment *experiment);
