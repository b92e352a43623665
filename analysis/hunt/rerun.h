/* Running a trial again: from its plan, and to see whether its failure deserves belief. */
#pragma once

#include "analysis/hunt/trial.h"
#include "base/problem.h"

/* With the points that it was made for, since other points would move its time slices. */
struct kept_plan {
    struct plan plan;
    struct buffer knowledge;
};

void rerun_keep(struct kept_plan *kept, const struct plan *plan);
/* Makes the points those of that plan again. */
void rerun_restore_points(const struct kept_plan *kept);

/* The plan must not be the trial's own. False if the program does not come to where the trial starts. */
bool rerun_plan(struct trial *trial, const struct plan *plan, struct problem *problem);

static inline bool rerun_ends_alike(const struct verdict *a, const struct verdict *b)
{
    return a->kind == b->kind && (a->kind == VERDICT_PASSED || a->signature == b->signature);
}

/* Whether the trial failed, and not only because a stall ran out a deadline: see sleeps.h. May run another trial. */
bool rerun_believes_failure(const struct trial *trial);
