/* The scheduler of virtual threads, for the machine. */
#pragma once

#include "vm/inspect/virtual_scheduler.h"

/* Where the scheduler keeps how many carriers it aims for, if that may be raised to `wanted`: it exists, has fewer, and
 * no property has set its size. Otherwise NULL. Never collects. */
int32_t *virtual_scheduler_parallelism_below(uint32_t wanted);

/* Whether a mounted virtual thread is about to park. With a permit, it will then go on as if it had been unparked. */
bool virtual_scheduler_is_parking(const struct thread *thread);
void virtual_scheduler_give_permit(jref thread);
