/* Changing the heap from outside, to see what a program would have done with more room. After either call the run is
 * no longer the recorded one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* As System.gc(). */
void heap_collect_explicitly(void);

/* Gives a heap that has run out more room. No collector's layout can grow past its maximum, so a sliding collector
 * takes over the objects where they lie.
 *
 * Only while observers hear `exhausted` or, from the second time on, straight after a collection; and in a heap that
 * follows no script. No live object reaches past `top`. */
void heap_enlarge(size_t limit_bytes, uintptr_t top);
