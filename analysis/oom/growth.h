/* The course that an amount has taken over the censuses. */
#pragma once

#include "analysis/oom/suspects.h"

enum growth {
    GROWTH_LEVEL,     /* or up and down */
    GROWTH_STOPPED,   /* it grew earlier */
    GROWTH_BEGINNING, /* only lately, or by fits and starts */
    GROWTH_SLOWING,   /* the censuses cannot tell this from steady growth; the ages of objects can */
    GROWTH_STEADY,
};

/* Takes CENSUS_LIMIT amounts. Less growth than `least` is none. */
enum growth growth_of(const struct history *history, const int64_t *measured, int64_t least, bool is_one_array);
