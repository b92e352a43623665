/* What a series of pauses means to the program that they interrupt. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct pause_span {
    uint64_t start, length;
};

/* The least share of any stretch of time of that length which the program has to itself (Cheng and Blelloch's minimum
 * mutator utilisation). The pauses are in order, do not overlap, and end by `total`; `window` is from 1 to `total`. */
double pause_minimum_utilisation(const struct pause_span *pauses, size_t count, uint64_t total, uint64_t window);

/* Sorts them by their length. */
void pause_sort(struct pause_span *pauses, size_t count);
/* By the nearest rank, of at least one sorted pause. */
uint64_t pause_percentile(const struct pause_span *sorted, size_t count, unsigned percent);
