/* Each goal is an order of the rows. */
#include "cluster/sweep/recommendation.h"

#include <math.h>
#include <string.h>

enum { KEY_COUNT = 3 };

static const struct goal {
    const char *keys[KEY_COUNT]; /* the least wins; a later key breaks a tie */
    double tolerated_cost;       /* as a multiple of the least */
    const char *criterion;
} goals[] = {
    [EXPERIMENT__GOAL__throughput] = {{"modelled_cost", "heap_bytes", "modelled_max_pause"},
                                      INFINITY,
                                      "the least modelled cost"},
    [EXPERIMENT__GOAL__pause] = {{"modelled_max_pause", "modelled_cost", "heap_bytes"},
                                 INFINITY,
                                 "the least modelled longest pause"},
    [EXPERIMENT__GOAL__footprint] = {{"peak_heap_bytes", "modelled_cost", "modelled_max_pause"},
                                     1.1,
                                     "the smallest heap within 10% of the least modelled cost"},
};

/* A stored goal may be any number. */
static const struct goal *goal_of(Experiment__Goal goal)
{
    return &goals[(size_t)goal < sizeof goals / sizeof *goals ? goal : EXPERIMENT__GOAL__throughput];
}

const char *recommendation_goal_name(Experiment__Goal goal)
{
    return protobuf_c_enum_descriptor_get_value(&experiment__goal__descriptor, (int)(goal_of(goal) - goals))->name;
}

const char *recommendation_criterion(Experiment__Goal goal)
{
    return goal_of(goal)->criterion;
}

/* Epsilon never collects: that it lasted for this run says nothing of the next. */
static bool is_candidate(const json_t *row)
{
    return report_has_outcome(row, "same") && strcmp(report_text(row, "collector"), "epsilon") != 0;
}

static bool is_better(const struct goal *goal, const json_t *row, const json_t *best)
{
    for (size_t i = 0; best && i < KEY_COUNT; i++)
        if (report_number(row, goal->keys[i]) != report_number(best, goal->keys[i]))
            return report_number(row, goal->keys[i]) < report_number(best, goal->keys[i]);
    return !best;
}

static json_t *choose(const struct goal *goal, const json_t *rows, size_t first, size_t end)
{
    double least_cost = INFINITY;
    for (size_t i = first; i < end; i++)
        if (is_candidate(json_array_get(rows, i)))
            least_cost = fmin(least_cost, report_number(json_array_get(rows, i), "modelled_cost"));
    json_t *best = NULL;
    for (size_t i = first; i < end; i++) {
        json_t *row = json_array_get(rows, i);
        if (is_candidate(row) && report_number(row, "modelled_cost") <= least_cost * goal->tolerated_cost &&
            is_better(goal, row, best))
            best = row;
    }
    return best;
}

/* As `record` and `run` take them. */
static json_t *flags_of(const json_t *row)
{
    const char *flags = report_text(row, "flags"), *policy = report_text(row, "policy");
    double mebibytes = report_number(row, "heap_bytes") / (1 << 20);
    char initial[64] = "";
    if (!strstr(flags, "-Xms") && !strstr(flags, "InitialHeapSize"))
        snprintf(initial, sizeof initial, " -Xms%.0fm", mebibytes);
    return json_sprintf("%s%s%s-XX:Collector=%s%s -Xmx%.0fm%s%s", *policy ? "--policy " : "", policy,
                        *policy ? " " : "", report_text(row, "collector"), initial, mebibytes, *flags ? " " : "",
                        flags);
}

void recommendation_mark(json_t *rows, Experiment__Goal goal)
{
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count) {
        json_t *best = choose(goal_of(goal), rows, first, first + count);
        if (!best)
            continue;
        json_object_set_new(best, "recommended", json_true());
        json_object_set_new(best, "recommendation",
                            json_pack("{ss ss so}", "goal", recommendation_goal_name(goal), "criterion",
                                      recommendation_criterion(goal), "flags", flags_of(best)));
    }
}
