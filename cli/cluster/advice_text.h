/* A sweep's recommendations, for people. */
#pragma once

#include "cluster/sweep/ranking.h"

/* Of rows that recommendation_mark has seen. */
void advice_text_print(const json_t *rows, const struct goal *goal);
