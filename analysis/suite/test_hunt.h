/* The hunt of one test of a suite, from the shared machine. */
#pragma once

#include "analysis/hunt/hunt.h"

struct test_hunt {
    struct hunt_options options; /* the suite's, with this hunt's seed, time and jobs */
    const json_t *tests;         /* to run in this order; the last is the one that is hunted */
};

/* A job of analysis/suite/forks.h. It tells a finding with its `recording`, or else {refusal}. Of several tests only
 * a failure of the plain run counts, since any other might be one of the earlier tests'. */
void test_hunt_run(void *test_hunt);
