/* Hands out the trials of a search, to any number of processes, and learns from each where later ones should look.
 *
 * A *lead* is a rare behaviour together with the faults that brought a trial to it. A trial that follows one repeats
 * those, and adds its own close to the behaviour. So failures that need several faults are built up one at a time. */
#pragma once

#include "analysis/system/sightings.h"

enum { LEAD_MOST_FAULTS = 12 };

struct lead {
    struct node_sighting sighting; /* its `faults` says how many there are */
    uint64_t seed;
    bool is_late;
    struct system_fault faults[LEAD_MOST_FAULTS];
};

struct trial_order {
    uint64_t number, seed;
    bool has_lead;
    struct lead lead;
};

/* In memory that forked processes share. `most_faults` is a trial's. */
struct leads *leads_create(uint64_t seed, uint32_t most_faults);
void leads_free(struct leads *leads);

/* The next trial. It depends on the seed and its number alone, so it may wait for much earlier ones to be handed in. */
struct trial_order leads_take(struct leads *leads);
/* Due for each that was taken, from the same process. Without a plan, nothing is learnt from it. */
void leads_hand_in(struct leads *leads, const struct trial_order *order, const struct fault_plan *plan,
                   const struct sightings *sightings);
