/* Notices the threads of a trial that spin or only yield, so that they give way, and so that waiting costs little. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What was skipped since spinning_begin. */
struct spinning_debt {
    uint64_t ticks, clock_jumps;
};

void spinning_begin(void);
struct spinning_debt spinning_debt(void);

/* Of the current thread. The first is for each point, and returns whether it spins there. */
bool spinning_note_point(uint64_t site);
void spinning_note_yield(void);

void spinning_note_turn(void);
/* A thread has blocked, or else has had its whole turn. */
void spinning_note_progress(bool has_blocked);
