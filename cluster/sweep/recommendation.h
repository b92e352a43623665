/* Chooses each recording's best configuration for a goal. It goes by the cost model, so the choice is the same on every
 * computer. */
#pragma once

#include "cluster/sweep/rows.h"

/* Sets "recommended" and "recommendation" in one row of each recording that any configuration served. */
void recommendation_mark(json_t *rows, Experiment__Goal goal);

const char *recommendation_goal_name(Experiment__Goal goal);
/* What the chosen row is best at. */
const char *recommendation_criterion(Experiment__Goal goal);
