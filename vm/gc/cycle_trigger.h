/* When a concurrent cycle must begin so that it ends before memory does. These are Shenandoah's heuristics, on modelled
 * times. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* NULL, or why a cycle should begin now, with so much of the capacity left for the program. */
const char *trigger_reason(size_t available_bytes, size_t capacity_bytes, bool is_global);

/* Also begins its pacing. `collected_bytes` is what the regions hold that the cycle is for. */
void trigger_begin_cycle(size_t collected_bytes, bool is_global);
void trigger_end_cycle(bool has_degenerated, bool has_only_marked);
