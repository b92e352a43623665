/* The clock, and stopping at an exact tick.
 *
 * Straight-line code is not charged at all. The interpreter keeps a *budget*: the ticks that would be left before the
 * next stop if the running method went straight on to the end of its code. Only a taken branch, a call and a return
 * change it, each by a constant. While it is not negative no stop can be near. Once it is, the one instruction at which
 * the stop would fall has its handler replaced by a trap, which is moved again at each change of the budget. The true
 * tick at any instruction follows from the budget and the `rest` of its site. */
#pragma once

#include "vm/interp/translation.h"

struct clock {
    uint64_t stop;     /* the machine stops at the first stop point whose tick is at least this */
    int64_t remaining; /* stop minus the present tick; up to date whenever C code other than a handler runs */
    struct instruction *trapped;
    uint32_t trapped_handler;
};

extern struct clock machine_clock;

static inline uint64_t clock_tick(void)
{
    return machine_clock.stop - (uint64_t)machine_clock.remaining;
}

void clock_set_stop(uint64_t tick);

/* For a negative budget: moves the trap to where the stop falls, at `from` or after it. */
void clock_place_trap(const struct translation *translation, const struct instruction *from, int64_t budget);
/* Must come before any change of an instruction's handler. */
void clock_remove_trap(void);
