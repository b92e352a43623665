/* Stalls: a sleep ends while every other thread stands still, as on a machine that is busy.
 *
 * The clocks go on to the end of the sleep, and every other timer is late by as much, so no wait runs out through a
 * stall. A loop that sleeps is polling, so each place in a thread ends early only once. A program may still keep a
 * deadline by reading the clock, so a failure is believed only if it recurs with the stall hidden from the clocks. */
#pragma once

#include "vm/world/world.h"

/* Before each trial. The stalls may take `budget_nanos` together. */
void sleeps_begin(int64_t budget_nanos, bool hides_stalls);
/* The current thread has begun to sleep. */
void sleeps_note_sleep(void);
/* The current thread has read a clock; its answer may be changed. */
void sleeps_note_reading(struct world_call *call);

/* Whether any thread has slept in this trial; and whether one did for longer than the budget. */
bool sleeps_have_occurred(void);
bool sleeps_were_too_long(void);

/* One of the threads whose sleep can end now, by any number; or 0. */
uint32_t sleeps_choose(uint64_t random);
/* False if its sleep cannot end now. */
bool sleeps_end(uint32_t thread);
/* How long the last stall was. */
int64_t sleeps_last_stall(void);
