/* Lends this machine's JDK to the calls that a debugger makes, which may need classes that the run never loaded. */
#pragma once

#include "vm/world/world.h"

/* For scratch_machine_begin; NULL if there is no JDK 17. Call it before the sandbox. */
struct world *host_jdk_world(void);
