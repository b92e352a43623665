/* What a trial was seen to do, in terms that other trials share: the places that its nodes passed, and how they
 * answered each kind of message. */
#pragma once

#include "analysis/system/coordinator.h"

/* The first time that a trial showed a behaviour. */
struct node_sighting {
    uint64_t behaviour;
    double weight; /* that the trial had passed: see aiming_weight */
    int64_t now;
    uint32_t node;
    uint32_t faults; /* how many had struck */
    bool is_answer;  /* to a message, which arrived then */
};

/* All zero is a trial's start. */
struct sightings {
    struct buffer list; /* of struct node_sighting */
    double weight;
    struct key_map seen, senders, receipts;
    struct buffer receipt_list;
};

void sightings_pass(struct sightings *sightings, const struct node_moment *moment, int64_t now, uint32_t faults);
void sightings_free(struct sightings *sightings);
