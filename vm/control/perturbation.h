/* Perturbations: what a Java platform may do at any time, and this one does only when the world says so. A hunt uses
 * them to vary a run. They arrive as wakes, so a recording keeps them like any other input. */
#pragma once

#include "vm/inspect/threads.h"

/* The subject of WORLD_WAKE_COLLECT is a set of these. */
enum perturbation_collection {
    PERTURB_CLEAR_SOFT = 1,
    PERTURB_FORGET_DEAD_LOCALS = 2, /* first, as compiled code may */
};

/* The subject of WORLD_WAKE_HALT. */
enum perturbation_halt {
    PERTURB_HALT_FAILED,
    PERTURB_HALT_DEADLOCKED,
    PERTURB_HALT_HUNG,
    PERTURB_HALT_KILLED,
    PERTURB_HALT_COUNT
};

/* Whether the specification lets this thread wake for no reason. Takes NULL. A parked virtual thread is out of
 * the machine's hands, so its turn is when it is about to park. */
bool perturbation_can_wake(const struct thread *thread);
/* Whether the scheduler of virtual threads has fewer carriers, and only because of the number of processors. */
bool perturbation_can_have_carriers(uint32_t count);
