/* What the host may lend the heap. Like the machine's other bindings, these are no part of a snapshot. */
#pragma once

#include "vm/include/reprise_policy.h"

struct machine_launch;

enum { WORKER_LIMIT = 16, WORKER_FOR_EACH_PROCESSOR };

/* Threads for the parallel collector. Without them it does the same work, with the same result, on one thread. */
struct gc_workers {
    uint32_t count; /* the calling thread included; at most WORKER_LIMIT */
    /* Calls `task` as worker 0 on this thread, and on up to `count` - 1 others; returns when all have. */
    void (*run)(struct gc_workers *workers, uint32_t count, void (*task)(uint32_t worker));
    /* Lets another thread have the processor. */
    void (*yield)(void);
};

struct gc_services {
    struct gc_workers *workers;
    const struct reprise_policy *policy;
    /* Told, perhaps more than once, that concurrent work begins; and that it has ended, unless a pause ends it. */
    void (*works_concurrently)(bool is_working);
    /* Told of each part of the heap and its side tables before it is used. It must not change what that holds. */
    void (*supplies)(void *start, size_t bytes);
    /* The allocation area of costs.h is wanted, so every refill of the buffer must know its tick. */
    bool times_refills;
};

/* Set before machine_run. Any may be NULL. */
extern struct gc_services gc_services;

/* How many threads a heap would use, if `options` override the launch's; WORKER_FOR_EACH_PROCESSOR unless an option
 * says. It needs no machine. */
uint32_t heap_workers_wanted(const struct machine_launch *launch, const char *const *options, size_t option_count);
