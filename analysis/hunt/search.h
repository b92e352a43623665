/* One process's share of a hunt: trials in rounds, each round with its own start, points and variations. */
#pragma once

#include "analysis/hunt/trial.h"

struct hunt_search {
    uint64_t seed;
    uint64_t boot_seed; /* of the plain run */
    uint64_t plain_ticks;
    uint32_t patience;
    bool has_long_runners; /* a turn of the plain run ended for its length */
    unsigned favoured;     /* most trials may have one of these variations */
    bool is_even;          /* every kind of round comes in turn, whatever it costs */
    bool has_threads;      /* the plain run starts one */
    bool is_cold;          /* no trial has a warm start */
    bool learns_warmth;    /* warm starts take in what its trials initialise */
    bool only_holds;       /* all rounds are those with feedback */
    uint32_t job;          /* the number of this process */
    /* Asked before each trial. */
    bool (*may_go_on)(void);
    /* Told of each trial. True ends the search. */
    bool (*is_wanted)(const struct trial *trial);
};

/* Whether it ended at a wanted trial, which `trial` then is. The points are as they were for that one. */
bool search_run(const struct hunt_search *search, struct trial *trial);
