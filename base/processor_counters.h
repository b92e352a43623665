/* The kernel's counters for this process and its later children, in user mode; see perf_event_open(2). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PROCESSOR_COUNTERS(X)                                       \
    X(instructions, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) \
    X(cycles, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)         \
    X(cache_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES) \
    X(page_faults, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS)

enum { PROCESSOR_COUNTER_COUNT = 4 };

const char *processor_counter_name(unsigned index);
/* A descriptor, or -1 if the host has no such counter or does not lend it. */
int processor_counter_open(unsigned index);
/* If the counter had to take turns with others, an estimate for the whole time. False if it never ran. */
bool processor_counter_read(int descriptor, double *count);
