/* A whole hunt: search on several processes, shrink the first failure, and record it. A process can run one. */
#pragma once

#include "analysis/hunt/rerun.h"
#include "analysis/hunt/shared_counts.h"
#include "analysis/hunt/stage.h"
#include "replay/log/recorder.h"

#include <jansson.h>

struct hunt_options {
    struct store *store;
    char *const *command; /* for the recordings */
    size_t command_length;
    struct stage_options stage;
    struct trial_rules rules; /* a max_ticks of 0 follows from the plain run */
    uint64_t seed, trials;
    double seconds;
    /* Unless it is 0, the search also ends once the first job has used so much CPU time after the plain run. So a short
     * hunt comes to its trials, however long it takes to prepare and however busy the host is. */
    double cpu_seconds;
    bool is_brief; /* then a thorough preparation would not pay */
    uint32_t jobs;
    const char *start;             /* see starts_name; or NULL */
    const struct kept_plan *rerun; /* to follow before any search; or NULL */
    json_t *rule_flags;            /* for a rerun of what is found */
    /* If it is not NULL, it hears of every trial, and none counts as failing. Needs one job. */
    void (*tally)(const struct trial *trial);
    void (*show_progress)(double seconds, const struct hunt_counts *counts); /* or NULL */
};

struct hunt_result {
    struct hunt_counts counts;
    uint64_t seed;
    double seconds; /* until the search ended */
    bool found;
    bool is_interrupted, is_out_of_time;
    unsigned allowed;         /* the variations that were on */
    json_t *races, *intended; /* as finding_json has them */
    struct hunt_rerun {
        bool has_run, has_failed;
        size_t choices, made;
    } rerun;

    /* The rest is of what was found. */
    struct verdict verdict;
    struct kept_plan failing, passing; /* the second if `passes` */
    bool fails_plainly;
    bool passes, fails_always; /* neither, if there were too few trials to tell */
    unsigned variations;       /* that the failure depends on */
    unsigned passes_with;      /* those of the passing plan, if the plain run fails */
    size_t preemptions;
    bool is_shrunk_in_part, is_only_warm;
    json_t *cause, *story;
    struct recording_key key;
};

/* If the caller catches signals as base/waiting.h does, one ends the search in good order. */
bool hunt_search(const struct hunt_options *options, struct hunt_result *result, struct problem *problem);

/* After a search with a tally: shrinks a plan that fails under the present rules, and makes it what was found. */
bool hunt_adopt(struct hunt_result *result, const struct kept_plan *kept, struct problem *problem);

/* Each runs what was found once more, from boot, under a recorder. `name` may be NULL. */
bool hunt_record(struct hunt_result *result, const char *name, struct problem *problem);
bool hunt_record_passing(const struct hunt_result *result, const char *name, struct problem *problem);
