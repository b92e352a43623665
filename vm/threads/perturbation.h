/* Carries out the perturbations of vm/control/perturbation.h. */
#pragma once

#include "vm/control/perturbation.h"
#include "vm/threads/thread.h"
#include "vm/world/world.h"

/* For a wake of a kind from WORLD_WAKE_SPURIOUS on. May collect. */
void perturbation_apply(struct world_wake wake);
