/* Copying collection in a heap of regions: evacuates the young ones, and some old ones, in one pause. */
#pragma once

#include "vm/gc/costs.h"
#include "vm/gc/spaces/regions.h"
#include "vm/include/reprise_policy.h"

struct evacuation {
    const struct candidate *old; /* TRACKED regions */
    uint32_t old_count;
    uint32_t tenuring_threshold, survivor_regions;

    /* The result. Where there was no room, objects have stayed, and their regions have become old. */
    uint64_t bytes_by_age[REPRISE_AGE_LIMIT];
    size_t bytes_from[REGION_KINDS];
    bool failed;
    size_t listed_cards;      /* in the old regions' remembered sets, where a card may stand many times */
    struct gc_work card_work; /* what scanning the cards took, without the copying that it led to */
};

/* It also frees the humongous arrays of numbers that nothing refers to. */
void evacuator_run(struct evacuation *task);
