/* Nudges: what a Java platform may do at any time, and this one does only when the world says so. A hunt uses them to
 * vary a run. They arrive as wakes, so a recording keeps them like any other input. */
#pragma once

#include "vm/runtime/thread.h"
#include "vm/world/world.h"

/* The subject of WORLD_WAKE_COLLECT is a set of these. */
enum nudge_collection {
    NUDGE_CLEAR_SOFT = 1,
    NUDGE_FORGET_DEAD_LOCALS = 2, /* first, as compiled code may */
};

/* The subject of WORLD_WAKE_HALT. */
enum nudge_halt { NUDGE_HALT_FAILED, NUDGE_HALT_DEADLOCKED, NUDGE_HALT_HUNG, NUDGE_HALT_COUNT };

/* Whether the specification lets this thread wake for no reason. Takes NULL. */
bool nudge_can_wake(const struct thread *thread);

/* For a wake of a kind from WORLD_WAKE_SPURIOUS on. May collect. */
void nudge_apply(struct world_wake wake);
