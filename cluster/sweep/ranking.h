/* Orders some of one recording's rows for a goal, and tells whether measurements have decided between the first few. */
#pragma once

#include "base/bytes.h"
#include "store/experiment.pb-c.h"

#include <jansson.h>
#include <stdbool.h>

enum metric { METRIC_COST, METRIC_PAUSE, METRIC_LATENCY, METRIC_HEAP, METRIC_GC_SHARE, METRIC_COUNT };

struct goal {
    Experiment__Goal kind;
    double bounds[METRIC_COUNT]; /* in seconds, bytes or as a share; 0 for none */
};

struct goal ranking_goal_of(const Experiment *experiment);

/* Fewer runs give no confidence interval that is worth having. */
enum { TELLING_RUNS = 3, CONTENDERS = 3 };

enum advice_basis {
    BY_MODEL,
    BY_REPLAYS, /* until a row has TELLING_RUNS, its model has half of the say */
    BY_HOTSPOT,
};

struct entrant {
    json_t *row;
    bool is_measured;
    double values[METRIC_COUNT], margins[METRIC_COUNT], modelled[METRIC_COUNT];
    double excess; /* its highest value as a multiple of that one's bound */
};

struct ranking {
    struct goal goal;
    struct buffer entrants; /* those that keep the bounds from the best on, and then the others from the nearest on */
};

/* Of the rows from `first` on that `admits` and that served. Free its entrants. */
struct ranking ranking_of(const json_t *rows, size_t first, size_t count, bool (*admits)(const json_t *row),
                          const struct goal *goal, enum advice_basis evidence);

static inline bool entrant_keeps_bounds(const struct entrant *entrant)
{
    return entrant->excess <= 1;
}

enum metric ranking_objective(const struct goal *goal);
/* Whether `a` comes before `b`. */
bool ranking_prefers(const struct goal *goal, const struct entrant *a, const struct entrant *b);
/* Whether both are measured, and differ by more than their confidence intervals. */
bool ranking_separates(const struct goal *goal, const struct entrant *a, const struct entrant *b);
/* Appends the row of each that another run would help to decide about. */
void ranking_find_undecided(const struct ranking *ranking, struct buffer *rows);
