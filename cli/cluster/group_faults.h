/* The faults that a hunt of a system inflicted on a group of recordings, for its timeline. */
#pragma once

#include "analysis/timeline/timeline.h"
#include "store/store.h"

#include <jansson.h>

/* Puts the lives of each node one after another. `recordings` is a buffer of them. */
void group_faults_sort(struct buffer *recordings);
bool group_faults_is_later_life(const struct buffer *recordings, size_t index);

/* An array of the steps that `timeline --json` has for them. Each one's `after` is the number of the step before it. */
json_t *group_faults_steps(const struct buffer *recordings, const struct traffic *traffic,
                           const struct timeline *timeline);
