/* Which reads a trial of the search makes stale. */
#pragma once

#include "analysis/hunt/plan.h"

/* Before each trial. */
void stale_choices_draw(uint64_t seed);
/* As struct decider's `answer`, for CHOICE_STALE_READ and CHOICE_WEAK_FAILURE. */
uint32_t stale_choices_answer(const struct choice_point *moment, enum choice_kind kind, uint32_t bound);
