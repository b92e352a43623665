/* Hashes of the program's state that hold no address, for telling whether two ways to an instant have led to the same.
 */
#pragma once

#include <stdint.h>

/* Of every thread's state, frames and named variables. */
uint64_t checksum_stacks(void);
/* Of every reachable object's fields and elements. */
uint64_t checksum_heap(void);
