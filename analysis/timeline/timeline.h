/* One order of all nodes' steps in which no effect comes before its cause. No clock of any host has a part in it. */
#pragma once

#include "analysis/timeline/traffic.h"

/* Steps of the other side, which belong to the traffic. */
struct causes {
    const size_t *steps;
    size_t count;
};

/* The sends whose bytes a receive got, the connect of an accept, the close that an end saw; or none. */
struct causes timeline_causes(const struct traffic *traffic, size_t step);

struct timeline {
    size_t count;
    size_t *steps;   /* in order */
    size_t *numbers; /* for each step: its place in that order, from 1 */
    /* For each receive: a send of its own node to the same other node that was under way at the same time, so that
     * neither sender knew of the other's message. Else TRAFFIC_NONE. */
    size_t *crossed;
};

/* For traffic that has been joined. False if there is no such order, so that the recordings are not of one run. */
bool timeline_create(struct timeline *timeline, const struct traffic *traffic);
void timeline_free(struct timeline *timeline);
