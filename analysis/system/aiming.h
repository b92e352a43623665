/* Where and how a trial's faults strike: drawn from a seed, or as a plan has them. */
#pragma once

#include "analysis/system/sightings.h"

/* How much a moment attracts faults. Summed over a run, it measures that run for them. */
double aiming_weight(const struct node_moment *moment);

struct aim {
    uint64_t random;
    unsigned kinds;
    uint32_t left;
    double run_weight; /* of the plain run */
    double distance;   /* the weight that is to pass before the next fault */
    enum fault_kind kind;
    const struct node_sighting *near; /* what the next fault is to disturb, or NULL */
    bool restarts;                    /* by a crash of its node that is over at once */
    int64_t healing_time;             /* at which the repeated faults end, if they have not by then; or 0 */
    uint64_t threads[MOST_NODES][8];  /* the latest that each node was seen to have */
};

/* `kinds` must not be empty. */
struct aim aiming_begin(uint64_t seed, unsigned kinds, uint32_t most_faults, double run_weight);
/* For a trial that repeats the faults which led to the sighting. That must outlive it. */
void aiming_close_in(struct aim *aim, const struct node_sighting *sighting, unsigned kinds);
/* For each of those, as it strikes. It may end at the sighting, so that what a node did while cut off has effects. */
void aiming_retime(const struct aim *aim, const struct system_run *run, struct system_fault *fault);
/* Call the first once at each moment, and then the second as a director's `strike`. */
void aiming_pass(struct aim *aim, const struct node_moment *moment);
bool aiming_strike(struct aim *aim, const struct system_run *run, const struct node_moment *moment,
                   struct system_fault *fault);

/* Takes the fault out of `waiting`, a buffer of them. */
bool aiming_follow(struct buffer *waiting, const struct system_run *run, const struct node_moment *moment,
                   struct system_fault *fault);
