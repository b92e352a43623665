/* The latest pauses, pool by pool, for java.lang.management. Like all statistics they depend on the collector. */
#pragma once

#include "vm/gc/statistics.h"

enum {
    HISTORY_LENGTH = 64,
    HISTORY_METASPACE = HEAP_POOL_LIMIT, /* its place among the pools */
    HISTORY_NAME_BYTES = 48,
};

/* It has no padding and no pointer, so it can be recorded as it is. */
struct past_pause {
    uint64_t manager;
    uint64_t number;                 /* among that manager's, from 1; 0 if there is no such pause */
    uint64_t start_nanos, end_nanos; /* by vm/gc/uptime.h */
    char cause[HISTORY_NAME_BYTES];
    struct memory_usage before[HEAP_POOL_LIMIT + 1], after[HEAP_POOL_LIMIT + 1];
};

/* Called when a pause has been booked. */
void history_add(uint32_t manager, const char *cause, const struct heap_statistics *before);

/* By its number among all pauses, from 0. Only the last HISTORY_LENGTH are kept. */
struct past_pause history_pause(uint64_t number);
struct past_pause history_last_of(uint32_t manager);
