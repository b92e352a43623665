/* Threads that work until a timer stops them would cost a billion ticks a second, so the clock of a long trial may be
 * hurried, in ever longer pushes. That could also run out a timeout that the work would have met, so a hunt believes a
 * hurried failure only if it recurs with more patience.
 *
 * `work` is how much the trial has done so far, in ticks. */
#pragma once

#include <stdint.h>

void hurry_begin(void);
void hurry_note_reading(void);
/* The work up to here does not count; and after the second, pushes are short again. */
void hurry_put_off(uint64_t work);
void hurry_start_over(uint64_t work);
/* Returns by how many nanoseconds it has pushed the clock. `patience` is the setting's. */
int64_t hurry_clock(uint64_t work, uint32_t patience);
