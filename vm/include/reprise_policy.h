/* A heap policy of your own, for `reprise --policy FILE`. This header is all that it needs:
 *
 *     cc -shared -fPIC -I vm/include -o mine.so mine.c
 *
 * Define `const struct reprise_policy reprise_policy`. Its functions must be pure: keep whatever they remember in
 * `state`, and read no clock, file or global. Every time here is modelled, and the same on each replay. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A policy that was built for an earlier version goes on working. */
enum { REPRISE_POLICY_VERSION = 2, REPRISE_AGE_LIMIT = 16 };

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

/* A minor collection that is ending. */
struct reprise_nursery {
    uint64_t nursery_bytes, maximum_bytes; /* the size that Eden had, and the largest that it can have */
    uint64_t survived_bytes;
    uint64_t program_nanos; /* since the last one */
    uint64_t collection_nanos;
};

/* The heap while the program runs. */
struct reprise_heap {
    uint64_t used_bytes, capacity_bytes, maximum_bytes;
    uint64_t old_bytes;       /* all that is used, if there are no generations */
    uint64_t allocated_bytes; /* these three since the start */
    uint64_t program_nanos, pauses;
};

/* A collector that lacks a kind makes the next larger. */
enum reprise_collection {
    REPRISE_NOTHING,
    REPRISE_MINOR,
    REPRISE_CYCLE, /* begins a concurrent one, unless one is running */
    REPRISE_FULL,  /* as System.gc() */
};

/* An instruction that allocates. Classes have their internal names, such as java/lang/String and [B. */
struct reprise_site {
    const char *type, *holder, *method;
    uint32_t bytecode_offset;
    int32_t line; /* or -1 */
};

/* A region that has just been marked, and could be evacuated. */
struct reprise_region {
    uint32_t index;
    uint64_t capacity_bytes, used_bytes, live_bytes;
    uint64_t age; /* how many pauses there have been since it was last empty */
};

/* A function that is NULL leaves its decision to the built-in policy. */
struct reprise_policy {
    uint32_t version;   /* REPRISE_POLICY_VERSION */
    size_t state_bytes; /* zero at first, and carried by snapshots; at most a megabyte */
    /* How large the space is to be, and so when it is next collected. Kept between live_bytes and maximum_bytes. */
    uint64_t (*capacity)(void *state, const struct reprise_sizing *sizing);
    /* The age from which the next minor collection promotes. */
    uint32_t (*tenuring_threshold)(void *state, const struct reprise_ages *ages);

    /* From version 2 on. */

    /* How large Eden is to be. The collector rounds it, and keeps it within what the heap has room for. */
    uint64_t (*nursery)(void *state, const struct reprise_nursery *nursery);
    /* Asked before each 32 KB of allocation. The collector then begins no concurrent cycle of its own accord, but still
     * collects when an allocation fails. */
    enum reprise_collection (*collection)(void *state, const struct reprise_heap *heap);
    /* Whether a site's objects start in the old generation. It is asked when the site is first used, and may be asked
     * again, so it gets no state. */
    bool (*pretenures)(const struct reprise_site *site);
    /* Regions are evacuated from the highest priority down, as far as room and time go; those with 0 or less never. */
    double (*region_priority)(void *state, const struct reprise_region *region);
};
