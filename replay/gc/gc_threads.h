/* The host threads on which the parallel collector works. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts the threads that heap_workers_wanted asks for, before the process is confined, and lends them to the heap.
 * They do not survive fork. With fewer or none, the run is the same. False if it started none. */
bool gc_threads_start(uint32_t wanted);
