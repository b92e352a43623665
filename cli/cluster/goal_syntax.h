/* A goal as users write it: "throughput", or "footprint, pause < 50ms, gc < 10%". */
#pragma once

#include "base/problem.h"
#include "store/experiment.pb-c.h"

/* Replaces the experiment's goal and all its bounds. */
bool goal_parse(const char *text, Experiment *experiment, struct problem *problem);
