/* MemBalancer's square-root rule (Kirisame, Shenoy and Panchekha, "Optimal heap limits for reducing browser memory
 * use", 2022), as an example of a heap policy:
 *
 *     cc -O2 -shared -fPIC -I vm/include -o membalancer.so datasets/policies/membalancer.c -lm
 *     reprise verify last --gc markcompact --policy ./membalancer.so
 *
 * With live bytes L, allocation rate g and collection speed s, a heap of L + E spends a share L g / (s E) of the time
 * collecting. Where a byte of memory is worth c of that share, the best E is the square root of L g / (c s). */
#include <math.h>
#include <reprise_policy.h>

/* A megabyte is worth one percent of the time. */
#ifndef PRICE_OF_A_BYTE
#define PRICE_OF_A_BYTE 1e-8
#endif

enum { LEAST_EXTRA_BYTES = 2 << 20 };

/* Bytes and times are smoothed apart, so that a very short interval cannot produce an absurd rate. */
struct rate {
    double bytes, nanos;
};

struct rates {
    struct rate allocation, collection;
};

static double smooth(struct rate *rate, uint64_t bytes, uint64_t nanos)
{
    rate->bytes = (rate->bytes + (double)bytes) / 2;
    rate->nanos = (rate->nanos + (double)nanos) / 2;
    return (rate->bytes + 1) / (rate->nanos + 1);
}

static uint64_t capacity(void *state, const struct reprise_sizing *sizing)
{
    struct rates *rates = state;
    double allocation = smooth(&rates->allocation, sizing->allocated_bytes, sizing->program_nanos);
    double collection = smooth(&rates->collection, sizing->live_bytes, sizing->collection_nanos);
    double extra = sqrt((double)sizing->live_bytes * allocation / (PRICE_OF_A_BYTE * collection));
    return sizing->live_bytes + (uint64_t)fmin(fmax(extra, LEAST_EXTRA_BYTES), (double)sizing->maximum_bytes);
}

const struct reprise_policy reprise_policy = {
    .version = REPRISE_POLICY_VERSION,
    .state_bytes = sizeof(struct rates),
    .capacity = capacity,
};
