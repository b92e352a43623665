/* The checkpoints that a debugger keeps along a run: when to take one, which to give up, and which to start from.
 *
 * Regular ones lie a fraction of a second of replay apart. Rungs are a few more, ever closer to where the user is. Past
 * the budget they thin out with their distance from there. Each is of a MOMENT_PAUSE. */
#pragma once

#include "replay/log/replayer.h"

void ladder_begin(struct replayer *replayer, uint64_t budget_bytes);

/* Before the machine runs, and at a pause after it has. `is_plain` if the debugger did little meanwhile, so that the
 * time that it took tells the replay's speed. */
void ladder_start_stride(void);
void ladder_end_stride(bool is_plain);

void ladder_add_nearby(void);

/* Restores the latest checkpoint, in memory or on disk, that is not after `tick`, or else the first pause of the run.
 * If the machine `can_run_there` and that is quicker, it leaves it alone and returns false. */
bool ladder_restore(uint64_t tick, bool can_run_there);

/* The tick of the latest one that comes before this allocation, or 0. */
uint64_t ladder_before_allocation(uint64_t allocation);

/* Ends the process with the problem's message. */
_Noreturn void ladder_give_up(const struct problem *problem);
