/* When a concurrent cycle must begin so that it ends before memory does, and how much of its work the program must
 * wait for if it has begun too late. These are Shenandoah's heuristics, on modelled times. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NULL, or why a cycle should begin now, with so much of the capacity left for the program. */
const char *pacing_trigger(size_t available_bytes, size_t capacity_bytes, bool is_global);

/* `collected_bytes` is what the regions hold that the cycle is for. */
void pacing_begin_cycle(size_t collected_bytes, bool is_global);
void pacing_end_cycle(bool has_degenerated, bool has_only_marked);

/* At a refill during a cycle: calls `step` while the collector is behind the program, and then for as long as the
 * allocation is taxed. `step` is false once the cycle is over. */
void pacing_run(size_t available_bytes, bool (*step)(void));
