/* The square-root rule, with the yield of a collection taken into account. datasets/study/README.md compares it with
 * MemBalancer, which is the case in which all that is allocated dies.
 *
 * A collection frees only garbage, so memory that is going to stay alive is no reason to collect sooner. If a share d
 * of what is allocated dies, a heap of L + E holds d E / 2 of garbage on average, and the best E is MemBalancer's over
 * the square root of d. */
#include <math.h>
#include <reprise_policy.h>

/* A megabyte is worth one percent of the time. */
#ifndef PRICE_OF_A_BYTE
#define PRICE_OF_A_BYTE 1e-8
#endif
/* Growth may end at any moment, so at least this share is taken to die. */
#ifndef LEAST_YIELD
#define LEAST_YIELD 0.03
#endif
/* How much of the earlier yields is remembered at each collection. */
#ifndef YIELD_MEMORY
#define YIELD_MEMORY 0.0
#endif

enum { LEAST_EXTRA_BYTES = 2 << 20 };

/* Sums that forget. */
struct history {
    double allocated_bytes, program_nanos, traced_bytes, collection_nanos;
    double gained_bytes, freed_bytes;
    double last_live_bytes;
};

static uint64_t capacity(void *state, const struct reprise_sizing *sizing)
{
    struct history *past = state;
    double live = (double)sizing->live_bytes, allocated = (double)sizing->allocated_bytes;
    *past = (struct history){past->allocated_bytes / 2 + allocated,
                             past->program_nanos / 2 + (double)sizing->program_nanos,
                             past->traced_bytes / 2 + live,
                             past->collection_nanos / 2 + (double)sizing->collection_nanos,
                             past->gained_bytes * YIELD_MEMORY + allocated,
                             past->freed_bytes * YIELD_MEMORY + past->last_live_bytes + allocated - live,
                             live};
    double allocation = (past->allocated_bytes + 1) / (past->program_nanos + 1);
    double collection = (past->traced_bytes + 1) / (past->collection_nanos + 1);
    double yield = fmin(fmax(past->freed_bytes / (past->gained_bytes + 1), LEAST_YIELD), 1);
    double extra = sqrt(live * allocation / (PRICE_OF_A_BYTE * collection * yield));
    return sizing->live_bytes + (uint64_t)fmin(fmax(extra, LEAST_EXTRA_BYTES), (double)sizing->maximum_bytes);
}

const struct reprise_policy reprise_policy = {
    .version = REPRISE_POLICY_VERSION,
    .state_bytes = sizeof(struct history),
    .capacity = capacity,
};
