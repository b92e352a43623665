/* Copying collection: evacuates the live objects of a range into a bump space, or promotes them out of it. */
#pragma once

#include "vm/gc/spaces/bump_space.h"
#include "vm/include/reprise_policy.h"

struct scavenge {
    struct extent condemned; /* `to` may lie inside it */
    struct bump_space *to;
    bool clear_soft;

    /* With generations: the cards to scan, and memory for an object that is old enough or does not fit; 0 if none. */
    struct extent old;
    uintptr_t (*promote)(size_t bytes);
    uint32_t tenuring_threshold;

    /* The result. If a promotion failed, the heap is consistent, but objects have stayed in the condemned range. */
    uint64_t bytes_by_age[REPRISE_AGE_LIMIT];
    bool failed;
};

void scavenger_run(struct scavenge *task);
