/* Gives a heap that has run out more room, to see what the program would have done with it.
 *
 * No collector's layout can grow past its maximum, so a sliding collector takes over the objects where they lie. The
 * run is no longer the recorded one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Only while observers hear `exhausted` or, from the second time on, straight after a collection; and in a heap that
 * follows no script. No live object reaches past `top`. */
void heap_enlarge(size_t limit_bytes, uintptr_t top);
