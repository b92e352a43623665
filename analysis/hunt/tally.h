/* What the processes of one hunt share: their counts, when to stop, and the first failing trial. */
#pragma once

#include "analysis/hunt/trial.h"

struct tally_counts {
    uint64_t trials, schedules, unsupported;
    uint32_t threads;                                        /* the most in one trial */
    char refusal[sizeof(((struct verdict *)NULL)->message)]; /* of the first unsupported trial */
};

/* Before any fork. */
void tally_create(uint64_t most_trials, double most_seconds);

double tally_seconds(void);
bool tally_is_over(void);
/* Takes one of the trials that are left. */
bool tally_reserve_trial(void);
void tally_count(const struct trial *trial);
struct tally_counts tally_counts(void);
void tally_stop(void);
/* Forgets the failing trial, and lets the hunt go on. Only once the other processes have ended. */
void tally_resume(void);

/* Ends the hunt with this trial and this process's points, unless another was first. */
void tally_offer(const struct trial *trial);
/* Once the other processes have ended: fetches that trial's plan and verdict, and adopts the points. */
bool tally_take(struct trial *trial);
