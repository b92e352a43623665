/* The clock and the log of a concurrent cycle.
 *
 * Its work is done on the program's thread, in slices at the refills of the allocation buffer: as much modelled time
 * as the program has taken since, as if the collector had a processor of its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void concurrent_begin_cycle(void);

/* Each ends the phase before, if there is one. `name` is what follows "Concurrent" in the log. */
void concurrent_begin_phase(const char *name);
void concurrent_end_phase(void);

/* Whether the collector is behind the program. */
bool concurrent_is_due(void);
/* The program goes on. */
void concurrent_end_slice(void);
/* Outside a pause: books pause_work, and returns its cost. */
uint64_t concurrent_book(void);

/* While it is on, the program waits for the work that is booked, which therefore takes none of the collector's own
 * time. */
void concurrent_set_waiting(bool is_on);

/* Of the cycle so far: what its concurrent work has cost, and how long it has lasted, which is never less. */
uint64_t concurrent_cost(void);
uint64_t concurrent_duration(void);
