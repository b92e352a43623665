/* Makes a program that allocates faster than a concurrent cycle can keep up with wait for a share of the cycle's work.
 * All times are modelled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a cycle over so many bytes costs if all are live, for a collector that has nothing else to go by. */
uint64_t pacing_first_guess(size_t collected_bytes);

void pacing_begin(uint64_t expected_nanos);

/* The work that the cycle is taken to have left. */
uint64_t pacing_nanos_left(void);

/* At a refill during a cycle: calls `step` while the collector is behind the program, and then for as long as the
 * allocation is taxed, so that the cycle ends within `available_bytes` more. `step` is false once the cycle is over.
 * With no `longest_delay_nanos` there is no tax. */
void pacing_run(size_t available_bytes, uint64_t longest_delay_nanos, bool (*step)(void));
