/* The host threads on which the parallel collector works. */
#pragma once

/* After the machine is created or restored, and before the process is confined: starts as many as the heap wants and
 * the host has processors for, and lends them to it. They do not survive fork. With fewer or none, the run is the same.
 */
void gc_threads_start(void);
