/* The decider of a search: for each trial it draws one of several ways to schedule, and what else to vary. */
#pragma once

#include "analysis/hunt/random.h"
#include "analysis/hunt/trial.h"

/* What earlier trials with the same setting showed. All zero is nothing. */
struct trial_history {
    uint64_t steps; /* moments at which several threads could run, in a typical trial */
    struct site_list contested, all;
    uint64_t stall_place, collect_place; /* go round the lists, so that no site is left out for long */
    bool has_sleeps;
    struct site_list own, any; /* met since it has: in the program's code, and anywhere */
    uint64_t hold_place;
    struct clock_readings readings;
};

void experience_free(struct trial_history *experience);

/* `variations` are those that it may use. Valid until the next call. */
struct decider *strategy_draw(uint64_t seed, unsigned variations, struct trial_history *experience);
/* After the trial: brings the experience up to date. */
void strategy_finish(const struct trial *trial);
