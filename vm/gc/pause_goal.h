/* Predicts the pauses of a heap of regions from the last ones, and sizes Eden and the mixed collections to
 * MaxGCPauseMillis. All times are modelled. */
#pragma once

#include "vm/gc/trace/evacuator.h"

/* An average that forgets, and how far the samples stray from it. */
struct prediction {
    double average, variance;
    uint32_t samples;
};

void prediction_add(struct prediction *prediction, double sample);
/* With the margin of G1ConfidencePercent, which is wider while there are few samples. */
double prediction_of(const struct prediction *prediction);

void pause_goal_create(void);

/* At the end of an evacuation, before which the young regions held so much. */
void pause_goal_learn(const struct evacuation *done, size_t eden_bytes, size_t survivor_bytes);

/* Whether old regions may have remembered sets by the next pause. */
void pause_goal_expect_tracking(bool is_expected);

/* The bounds of the young generation, in regions. */
uint32_t pause_goal_least_young(void);
uint32_t pause_goal_most_young(void);

/* How many regions Eden may fill, if the next collection takes `old_count` of the candidates or fewer. */
uint32_t pause_goal_eden(const struct candidates *candidates, uint32_t old_count);

/* How many of the candidates that are left a collection has time and room for now; at least one. */
uint32_t pause_goal_old(const struct candidates *candidates);

/* What evacuating an old region is likely to cost. */
double pause_goal_cost_of(const struct region *region, size_t live_bytes);
