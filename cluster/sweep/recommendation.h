/* Chooses each recording's best configuration for a goal, among those that its `java` has; and says what is still to be
 * measured for that. The functions that take `first` and `count` are for the rows of one recording. */
#pragma once

#include "cluster/sweep/ranking.h"
#include "cluster/sweep/rows.h"

/* Sets "recommended" and "recommendation" in one row of each recording for which any keeps the goal's bounds. */
void recommendation_mark(json_t *rows, const struct goal *goal);

/* Each appends a json_t * for the rows that should be replayed once more, or run once more on HotSpot. */
void recommendation_find_reruns(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                struct buffer *wanted);
void recommendation_find_confirmations(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                       struct buffer *wanted);
/* The best, or else the nearest to the bounds; NULL if none served. */
const json_t *recommendation_leader(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                    enum advice_basis evidence);

/* Whether the goal is about requests, and the recording has none. */
bool recommendation_lacks_requests(const json_t *rows, size_t first, size_t count, const struct goal *goal);

const char *recommendation_goal_name(const struct goal *goal);
/* What the chosen row is best at, and within which bounds. */
json_t *recommendation_criterion(const struct goal *goal);
