/* Each goal is an order of the rows. */
#include "cluster/sweep/ranking.h"

#include "base/buffer_items.h"
#include "cluster/report.h"
#include "cluster/sweep/java_flags.h"

#include <math.h>
#include <string.h>

/* `footprint` without bounds may cost so much more than the least. */
static const double tolerated_cost = 1.1;
/* A row that misses a bound by no more than this is measured before it is left out. */
static const double doubtful_excess = 1.3;
/* A difference that is known to be under this share is not worth more runs. */
static const double negligible_share = 0.02;

/* Those of the first three metrics, as a replay and as HotSpot has them. */
static const struct {
    const char *modelled, *measured, *on_hotspot;
} fields[] = {[METRIC_COST] = {"modelled_cost", "cpu_seconds", "cpu_seconds"},
              [METRIC_PAUSE] = {"modelled_max_pause", "max_pause_cpu_seconds", "max_pause_seconds"},
              [METRIC_LATENCY] = {"modelled_latency", "latency_seconds", NULL}};

struct goal ranking_goal_of(const Experiment *experiment)
{
    /* A stored goal may be any number. */
    bool is_known = protobuf_c_enum_descriptor_get_value(&experiment__goal__descriptor, (int)experiment->goal);
    return (struct goal){is_known ? experiment->goal : EXPERIMENT__GOAL__throughput,
                         {[METRIC_PAUSE] = experiment->most_pause_seconds,
                          [METRIC_LATENCY] = experiment->most_latency_seconds,
                          [METRIC_HEAP] = experiment->most_heap_bytes,
                          [METRIC_GC_SHARE] = experiment->most_gc_share}};
}

enum metric ranking_objective(const struct goal *goal)
{
    static const enum metric objectives[] = {[EXPERIMENT__GOAL__throughput] = METRIC_COST,
                                             [EXPERIMENT__GOAL__pause] = METRIC_PAUSE,
                                             [EXPERIMENT__GOAL__footprint] = METRIC_HEAP,
                                             [EXPERIMENT__GOAL__latency] = METRIC_LATENCY};
    return objectives[goal->kind];
}

static double margin_of(const json_t *figures, const char *name)
{
    char margin[64];
    snprintf(margin, sizeof margin, "%s_margin", name);
    return report_number(figures, margin);
}

/* The heap that would be advised. */
static double heap_of(const json_t *row)
{
    bool may_grow = strstr(report_text(row, "flags"), "-Xms") || strstr(report_text(row, "flags"), "InitialHeapSize") ||
                    *report_text(row, "policy");
    double peak = report_number(row, may_grow ? "peak_heap_bytes" : "heap_bytes"), safe = java_flags_safe_heap(row);
    return java_flags_exist(row) && report_number(row, "heap_bytes") < safe ? safe : peak;
}

/* With the measured values, which are 0 where there are none. */
static struct entrant enter(json_t *row, enum advice_basis evidence)
{
    const json_t *figures = evidence == BY_HOTSPOT   ? json_object_get(row, "hotspot")
                            : evidence == BY_REPLAYS ? row
                                                     : NULL;
    struct entrant entrant = {row, .is_measured = report_number(figures, "runs") >= TELLING_RUNS};
    for (enum metric i = 0; i <= METRIC_LATENCY; i++) {
        bool is_theirs = evidence == BY_HOTSPOT && fields[i].on_hotspot;
        const json_t *source = evidence == BY_HOTSPOT && !is_theirs ? row : figures;
        const char *name = is_theirs ? fields[i].on_hotspot : fields[i].measured;
        entrant.modelled[i] = report_number(row, fields[i].modelled) / 1e9;
        entrant.values[i] = report_number(source, name);
        entrant.margins[i] = margin_of(source, name);
    }
    entrant.values[METRIC_HEAP] = entrant.modelled[METRIC_HEAP] = heap_of(row);
    entrant.modelled[METRIC_GC_SHARE] =
        report_number(row, "modelled_gc_cost") / fmax(report_number(row, "modelled_cost"), 1);
    double collecting = evidence == BY_HOTSPOT ? report_number(figures, "gc_seconds")
                                               : report_number(figures, "gc_cpu_seconds") +
                                                     report_number(figures, "concurrent_cpu_seconds");
    entrant.values[METRIC_GC_SHARE] = collecting > 0 ? collecting / entrant.values[METRIC_COST] : 0;
    return entrant;
}

static int smaller_first(const void *a, const void *b)
{
    return LARGER_FIRST(*(const double *)b, *(const double *)a);
}

/* The model is first scaled to this recording and this computer, by the median of its errors. */
static void blend(struct buffer *entrants, enum metric metric)
{
    LOCAL_BUFFER(ratios);
    BUFFER_EACH (struct entrant, each, entrants)
        if (each->values[metric] > 0 && each->modelled[metric] > 0)
            BUFFER_PUSH(&ratios, double, each->values[metric] / each->modelled[metric]);
    BUFFER_SORT(&ratios, double, smaller_first);
    double scale = ratios.length ? BUFFER_ITEMS(&ratios, double)[BUFFER_COUNT(&ratios, double) / 2] : 1;
    BUFFER_EACH (struct entrant, each, entrants) {
        double expected = each->modelled[metric] * scale, measured = each->values[metric];
        if (!each->is_measured)
            each->values[metric] = measured > 0 && expected > 0 ? sqrt(expected * measured) : expected;
    }
}

/* The objective, unless that is alike in both. */
static enum metric deciding_metric(const struct goal *goal, const struct entrant *a, const struct entrant *b)
{
    enum metric objective = ranking_objective(goal);
    if (a->values[objective] != b->values[objective])
        return objective;
    return a->values[METRIC_COST] != b->values[METRIC_COST] ? METRIC_COST : METRIC_HEAP;
}

bool ranking_prefers(const struct goal *goal, const struct entrant *a, const struct entrant *b)
{
    if (!entrant_keeps_bounds(a) || !entrant_keeps_bounds(b))
        return a->excess < b->excess;
    enum metric metric = deciding_metric(goal, a, b);
    return a->values[metric] < b->values[metric];
}

static int better_first(const void *a, const void *b, void *goal)
{
    return ranking_prefers(goal, b, a) - ranking_prefers(goal, a, b);
}

static void bound_cost(struct ranking *ranking)
{
    double *bounds = ranking->goal.bounds, least = INFINITY;
    if (ranking->goal.kind != EXPERIMENT__GOAL__footprint || bounds[METRIC_PAUSE] || bounds[METRIC_LATENCY] ||
        bounds[METRIC_GC_SHARE])
        return;
    BUFFER_EACH (struct entrant, each, &ranking->entrants)
        if (!bounds[METRIC_HEAP] || each->values[METRIC_HEAP] <= bounds[METRIC_HEAP])
            least = fmin(least, each->values[METRIC_COST]);
    bounds[METRIC_COST] = least * tolerated_cost;
}

struct ranking ranking_of(const json_t *rows, size_t first, size_t count, bool (*admits)(const json_t *row),
                          const struct goal *goal, enum advice_basis evidence)
{
    struct ranking ranking = {.goal = *goal};
    for (size_t i = first; i < first + count; i++)
        if (report_has_outcome(json_array_get(rows, i), "same") && admits(json_array_get(rows, i)))
            BUFFER_PUSH(&ranking.entrants, struct entrant, enter(json_array_get(rows, i), evidence));
    for (enum metric metric = 0; evidence != BY_HOTSPOT && metric < METRIC_COUNT; metric++)
        if (metric != METRIC_HEAP)
            blend(&ranking.entrants, metric);
    bound_cost(&ranking);
    BUFFER_EACH (struct entrant, each, &ranking.entrants)
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (ranking.goal.bounds[metric] > 0)
                each->excess = fmax(each->excess, each->values[metric] / ranking.goal.bounds[metric]);
    if (ranking.entrants.length)
        qsort_r(ranking.entrants.data, BUFFER_COUNT(&ranking.entrants, struct entrant), sizeof(struct entrant),
                better_first, &ranking.goal);
    return ranking;
}

bool ranking_separates(const struct goal *goal, const struct entrant *a, const struct entrant *b)
{
    enum metric metric = deciding_metric(goal, a, b);
    return (metric == METRIC_HEAP || (a->is_measured && b->is_measured)) &&
           fabs(a->values[metric] - b->values[metric]) > hypot(a->margins[metric], b->margins[metric]);
}

static bool are_decided(const struct goal *goal, const struct entrant *a, const struct entrant *b)
{
    enum metric metric = deciding_metric(goal, a, b);
    double widest = fabs(a->values[metric] - b->values[metric]) + hypot(a->margins[metric], b->margins[metric]);
    return ranking_separates(goal, a, b) ||
           (a->is_measured && b->is_measured && widest <= negligible_share * a->values[metric]);
}

static bool may_cross_a_bound(const struct goal *goal, const struct entrant *entrant)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (goal->bounds[metric] > 0 && metric != METRIC_HEAP &&
            (!entrant->is_measured || fabs(entrant->values[metric] - goal->bounds[metric]) < entrant->margins[metric]))
            return true;
    return false;
}

static bool fits_heap(const struct goal *goal, const struct entrant *entrant)
{
    return !goal->bounds[METRIC_HEAP] || entrant->values[METRIC_HEAP] <= goal->bounds[METRIC_HEAP];
}

void ranking_find_undecided(const struct ranking *ranking, struct buffer *rows)
{
    const struct goal *goal = &ranking->goal;
    const struct entrant *leader = BUFFER_ITEMS(&ranking->entrants, struct entrant), *cheapest = leader;
    enum metric objective = ranking_objective(goal);
    size_t doubtful = 0, before = rows->length;
    BUFFER_EACH (struct entrant, each, &ranking->entrants)
        cheapest = each->values[METRIC_COST] < cheapest->values[METRIC_COST] ? each : cheapest;
    BUFFER_EACH (struct entrant, each, &ranking->entrants) {
        bool is_rival = entrant_keeps_bounds(each) && each < leader + CONTENDERS && !are_decided(goal, leader, each);
        bool is_doubtful = !entrant_keeps_bounds(each) && each->excess <= doubtful_excess && fits_heap(goal, each) &&
                           (!entrant_keeps_bounds(leader) || each->values[objective] < leader->values[objective]) &&
                           doubtful++ < CONTENDERS && may_cross_a_bound(goal, each);
        bool sets_bound = goal->bounds[METRIC_COST] && each == cheapest && !each->is_measured;
        if (each != leader && (is_rival || is_doubtful || sets_bound))
            BUFFER_PUSH(rows, json_t *, each->row);
    }
    bool is_alone_in_cost = ranking->entrants.length == sizeof *leader && goal->bounds[METRIC_COST];
    if (leader && !is_alone_in_cost && leader->excess <= doubtful_excess && fits_heap(goal, leader) &&
        (rows->length > before || may_cross_a_bound(goal, leader)))
        BUFFER_PUSH(rows, json_t *, leader->row);
}
