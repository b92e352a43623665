/* Books the work that vm/gc/costs.h lists. */
#pragma once

#include "vm/gc/costs.h"

#include <stddef.h>

extern struct cost_totals accounts;

/* Adds `work` to `total`, and empties it. */
void accounts_move(struct gc_work *work, struct gc_work *total);
/* Books the ticks since the last call. It is due before a barrier is switched on or off. */
void accounts_note_ticks(void);
/* The allocation buffer has got so many bytes, or has given them back. */
void accounts_note_allocation(int64_t bytes);
void accounts_note_pause(void);
