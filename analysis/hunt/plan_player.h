/* The decider that follows a plan. A choice whose moment does not come, or that is not possible then, is left out;
 * but a preemption whose thread cannot run goes to another. */
#pragma once

#include "analysis/hunt/trial.h"

/* The plan must outlive the trial. Valid until the next call. */
struct decider *plan_player_of(const struct plan *plan);
struct decider *plan_player_without_holds(const struct plan *plan);
/* Appends the choice point of each wake. */
struct decider *plan_player_noting_wakes(const struct plan *plan, struct buffer *wakes);
