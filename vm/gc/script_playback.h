/* The heap's own view of the script that it follows; script.h is the host's. */
#pragma once

#include "vm/observer.h"

extern bool playback_script;

static inline bool playback_is_on(void)
{
    return playback_script;
}

/* The next allocation that has effects, or UINT64_MAX. */
uint64_t playback_next_allocation(void);
/* The effects of that allocation, which are then done with. */
const struct gc_effects *playback_take(void);

/* What the rest of the script, the running allocation included, does with the reference of this number. */
bool playback_reads_later(uint64_t reference);
bool playback_clears_later(uint64_t reference);

/* The heap is too small for the execution. The program must not see that, so the run ends. */
_Noreturn void playback_give_up(void);
