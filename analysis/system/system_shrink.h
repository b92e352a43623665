/* Takes from a failing plan all that its failure does not need. */
#pragma once

#include "analysis/system/system_search.h"

/* Runs a fresh trial, by its number, with at most so many faults of these kinds. The caller frees the plan and the run.
 */
typedef struct fault_plan (*fresh_trial)(uint64_t number, unsigned kinds, uint32_t most_faults, struct system_run *run);

/* Changes the hunt's plan, verdict and culprit. Its effort is counted in ticks, so one plan shrinks in one way. */
void system_shrink(struct system_hunt *hunt, fresh_trial try_fresh);
