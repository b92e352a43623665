/* What the processes of one hunt share: their counts, when to stop, and the first failing trial. */
#pragma once

#include "analysis/hunt/trial.h"

struct hunt_counts {
    uint64_t trials, schedules, unsupported;
    uint64_t unfinished; /* trials that might have hung, had there been time to tell */
    unsigned varied;     /* the variations that some trial used */
    bool has_watched_races, has_long_sleep, has_long_timeout;
    uint32_t threads;                                        /* the most in one trial */
    char refusal[sizeof(((struct verdict *)NULL)->message)]; /* of the first unsupported trial */
};

enum { MOST_SEEN_RACES = 64 };

/* A data race. The second access is the later one, and `at` is where it was made. */
struct seen_race {
    uint64_t key;
    char field[256], at[256];
    struct seen_access {
        char thread[64]; /* empty if it had ended */
        bool write;
    } accesses[2];
};

/* Before any fork. */
void shared_counts_create(uint64_t most_trials, double most_seconds);

double shared_counts_seconds(void);
/* Whether a signal has asked one of the processes to end: see base/waiting.h. */
bool shared_counts_is_interrupted(void);
/* That, or the time is up. */
bool shared_counts_is_late(void);
/* Has the time run out now. */
void shared_counts_make_late(void);
double shared_counts_most_seconds(void);
/* That, or the search has been stopped. */
bool shared_counts_is_over(void);
/* Takes one of the trials that are left. */
bool shared_counts_reserve_trial(void);
void shared_counts_add(const struct trial *trial);
struct hunt_counts shared_counts_read(void);
/* Each key is kept once. */
void shared_counts_add_race(const struct seen_race *race);
/* Once the other processes have ended. */
const struct seen_race *shared_counts_races(size_t *count);
void shared_counts_stop(void);
/* Forgets the failing trial, and lets the hunt go on. Only once the other processes have ended. */
void shared_counts_resume(void);

/* Ends the hunt with this trial and this process's points, unless another was first. */
void shared_counts_offer(const struct trial *trial);
/* Once the other processes have ended: fetches that trial's plan and verdict, and adopts the points. */
bool shared_counts_take(struct trial *trial);
