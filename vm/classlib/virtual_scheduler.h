/* The scheduler of virtual threads, for the machine. */
#pragma once

#include "vm/inspect/virtual_scheduler.h"

/* Where the scheduler keeps how many carriers it aims for, if that may be raised to `wanted`: it exists, has fewer, and
 * no property has set its size. Otherwise NULL. Never collects. */
int32_t *virtual_scheduler_parallelism_below(uint32_t wanted);
