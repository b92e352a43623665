/* Answers "would more heap have helped?" by trying: the allocation that failed is granted, and the program runs on in
 * the simulated world, with the heap doubled whenever it is full. The machine is of no further use. */
#pragma once

#include "analysis/oom/reuse.h"
#include "analysis/oom/suspects.h"
#include "store/store.h"
#include "vm/world/world.h"

/* name, as the report has it */
#define TRIAL_OUTCOMES(X)               \
    X(TRIAL_RELEASED, "released")       \
    X(TRIAL_STEADY, "steady")           \
    X(TRIAL_FINISHED, "finished")       \
    X(TRIAL_HEAP_BOUND, "heap-bound")   \
    X(TRIAL_TICK_BOUND, "tick-bound")   \
    X(TRIAL_NEEDS_INPUT, "needs-input") \
    X(TRIAL_FAILED, "failed")

#define TRIAL_ENUMERATOR(name, word) name,
enum more_heap_outcome { TRIAL_OUTCOMES(TRIAL_ENUMERATOR) };
#undef TRIAL_ENUMERATOR

/* For a bound. */
#define TRIAL_DEFAULT UINT64_MAX

struct more_heap {
    const struct recording *recording;
    struct chunk_source *source;
    struct world *host; /* see replay/worlds/simulated/class_host.h */
    uint64_t most_heap_bytes, most_ticks;
    uint64_t most_ticks_at_rest; /* a program that has stopped growing may be working through its data */
    uint64_t requested_bytes;    /* by the allocation that failed */
    struct reuse *reuse;         /* goes on hearing of reads */

    /* The results. */
    enum more_heap_outcome outcome;
    uint64_t heap_bytes, ticks; /* the last -Xmx that was tried, and how far past the failure it ran */
    char reason[256];           /* the input that it needs, or how it failed */
};

/* The machine must be paused where observers hear `exhausted`, and the ownership be of that instant. What is to be
 * released is the suspect's memory or, if there is none, what the allocation gets. */
void more_heap_try(struct more_heap *trial, const struct ownership *ownership, const struct suspects *suspects,
                   const struct suspect *suspect);
