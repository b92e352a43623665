/* What the processes of one hunt share: their counts, when to stop, and the first failing trial. */
#pragma once

#include "analysis/hunt/trial.h"

struct hunt_counts {
    uint64_t trials, schedules, unsupported;
    uint32_t threads;                                        /* the most in one trial */
    char refusal[sizeof(((struct verdict *)NULL)->message)]; /* of the first unsupported trial */
};

/* Before any fork. */
void shared_counts_create(uint64_t most_trials, double most_seconds);

double shared_counts_seconds(void);
bool shared_counts_is_over(void);
/* Takes one of the trials that are left. */
bool shared_counts_reserve_trial(void);
void shared_counts_add(const struct trial *trial);
struct hunt_counts shared_counts_read(void);
void shared_counts_stop(void);
/* Forgets the failing trial, and lets the hunt go on. Only once the other processes have ended. */
void shared_counts_resume(void);

/* Ends the hunt with this trial and this process's points, unless another was first. */
void shared_counts_offer(const struct trial *trial);
/* Once the other processes have ended: fetches that trial's plan and verdict, and adopts the points. */
bool shared_counts_take(struct trial *trial);
