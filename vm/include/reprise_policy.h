/* A heap policy of your own, for `reprise --policy FILE`. This header is all that it needs:
 *
 *     cc -shared -fPIC -I vm/include -o mine.so mine.c
 *
 * Define `const struct reprise_policy reprise_policy`. Its functions must be pure: keep whatever they remember in
 * `state`, and read no clock, file or global. Every time here is modelled, and the same on each replay. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { REPRISE_POLICY_VERSION = 1, REPRISE_AGE_LIMIT = 16 };

/* The space that was just collected: the old generation, or the whole heap if there are no generations. */
struct reprise_sizing {
    uint64_t live_bytes, capacity_bytes;
    uint64_t initial_bytes, maximum_bytes;
    /* Since the space was last sized: what it gained before this collection, and where the time went. */
    uint64_t allocated_bytes, program_nanos;
    uint64_t collection_nanos; /* of this collection */
};

/* The survivor space after a minor collection. */
struct reprise_ages {
    uint64_t bytes_by_age[REPRISE_AGE_LIMIT];
    uint64_t survivor_capacity_bytes;
    uint32_t maximum_threshold;
};

/* A function that is NULL leaves its decision to the built-in policy. */
struct reprise_policy {
    uint32_t version;   /* REPRISE_POLICY_VERSION */
    size_t state_bytes; /* zero at first, and carried by snapshots; at most a megabyte */
    /* How large the space is to be, and so when it is next collected. Kept between live_bytes and maximum_bytes. */
    uint64_t (*capacity)(void *state, const struct reprise_sizing *sizing);
    /* The age from which the next minor collection promotes. */
    uint32_t (*tenuring_threshold)(void *state, const struct reprise_ages *ages);
};
