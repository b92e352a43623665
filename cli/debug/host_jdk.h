/* Lends this machine's JDK to the calls that a debugger makes, which may need classes that the run never loaded. */
#pragma once

#include "store/store.h"
#include "vm/world/world.h"

/* For scratch_machine_begin; NULL if there is no JDK of the recording's version. Call it before the sandbox. */
struct world *host_jdk_world(const struct recording *recording);
