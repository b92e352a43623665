/* The places at which trials start, so that a server is booted once and not in each of them.
 *
 * A run falls into *phases*: the main thread, or the test's, sets other threads to work, and goes on when they have
 * run. A start is the call in the user's own code with which a phase begins. */
#pragma once

#include "analysis/hunt/trial.h"
#include "base/problem.h"

enum { MOST_STARTS = 5 };

struct promising_start {
    bool is_late;
    struct start start;
    uint32_t weight;
    uint64_t ticks; /* that the plain run has left there */
    enum { WARMTH_UNTRIED, WARMTH_PASSES, WARMTH_FAILS } warmth;
};

/* Makes the program's first thread the only start. `ticks` are those of the plain run. */
void starts_reset(uint64_t ticks);
/* Runs the program from there, and adds the starts that save enough. `plain` is the plain run's setting; if it is warm,
 * so is the saving, unless that run fails. Nothing
 * hurries the way to a start, so it returns false, and adds none, unless it has seen the run end with little hurry. */
bool starts_survey(struct setting plain);
/* Makes the first arrival at CLASS.METHOD or CLASS:LINE the only start. False if the plain run has none. */
bool starts_name(const char *name, struct setting plain, struct problem *problem);

/* At least one, in the order of the run. */
struct promising_start *starts_all(size_t *count);

/* Selects probes, and returns an observer that pauses the machine at the start. */
struct observer starts_watch_for(struct start start);
