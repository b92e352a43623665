/* The part of a trial's strategy that varies which virtual threads are mounted. Those that are, it schedules as any. */
#pragma once

#include "analysis/hunt/plan.h"

void virtual_order_draw(uint64_t seed, unsigned variations);
/* For each moment of the trial. */
void virtual_order_vary(const struct choice_point *moment);
