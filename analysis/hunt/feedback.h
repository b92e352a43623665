/* The decider of a search with feedback. Each of its trials is an earlier one that showed something new, with one more
 * hold. Its plans are therefore short, however long the run. */
#pragma once

#include "analysis/hunt/trial.h"
#include "base/key_map.h"

/* What earlier trials with the same setting showed. All zero is nothing. */
struct feedback {
    struct buffer corpus;
    struct key_map seen;  /* sites, and pairs of them */
    struct key_map tries; /* by site, and by moment and ancestry */
};

void feedback_free(struct feedback *feedback);

/* Valid until the next call. */
struct decider *feedback_draw(uint64_t seed, struct feedback *feedback);
/* After the trial: keeps it if it showed something new. */
void feedback_finish(void);
