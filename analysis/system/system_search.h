/* The search for a failing run of a system, on several processes. A process can run one. */
#pragma once

#include "analysis/system/fleet.h"

#include <jansson.h>

struct system_counts {
    uint64_t trials, unsupported;
    uint64_t faults[FAULT_KIND_COUNT];
    double simulated_seconds;
};

struct system_hunt {
    const struct system *system;
    struct store *store;
    uint64_t seed, trials;
    double seconds;
    uint32_t jobs;
    void (*show_progress)(double seconds, uint64_t trials);
    json_t *rules;                  /* see stored_faults.h */
    const struct fault_plan *rerun; /* to follow before the search, or NULL */

    /* Its results. */
    struct fleet fleet;
    struct system_counts counts;
    double spent_seconds;
    char unsupported[sizeof((struct verdict *)0)->message]; /* why the first such trial was */
    bool is_found, fails_plainly, is_shrunk_in_part;
    struct fault_plan plan;
    struct verdict verdict;
    uint32_t culprit;
    bool has_rerun, has_rerun_failed;
    size_t rerun_strikes; /* how many of its faults found their moments */
};

/* Leaves the fleet for the caller to free. A signal ends it in good order, if they are caught as base/waiting.h does.
 */
bool system_search(struct system_hunt *hunt, struct problem *problem);
