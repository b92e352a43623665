/* The scheduler of live runs: random threads for random slices, all drawn from one seed. */
#pragma once

#include "vm/scheduler.h"

struct seeded_scheduler {
    struct scheduler scheduler;
    uint64_t random;
    uint32_t newest_thread;     /* the highest id that has been chosen */
    uint32_t short_slices_left; /* of the burst that the newest thread began */
    uint64_t short_slices_given;
};

struct seeded_scheduler seeded_scheduler(uint64_t seed);
