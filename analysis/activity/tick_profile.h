/* Charges every tick of a stretch of a run to the stack that ran it. Nothing is sampled. It runs inside the sandbox,
 * and a process has one. */
#pragma once

#include "vm/observer.h"

#include <jansson.h>

/* It must be among the replayer's. */
struct observer *tick_profile_observer(void);

/* Both while the machine is paused or has ended. Between them the replay must pass over nothing. */
void tick_profile_begin(void);
/* Returns `from`, `to`, `methods` and `stacks`, as docs/performance.md describes them. */
json_t *tick_profile_end(void);
