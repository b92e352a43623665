/* Which rows compete, and what is said of the winner. */
#include "cluster/sweep/recommendation.h"

#include "base/buffer_items.h"
#include "cluster/sweep/java_flags.h"

#include <string.h>

/* The model cannot tell less from nothing. */
static const double least_modelled_gain = 0.1;

typedef bool (*admission)(const json_t *row);

const char *recommendation_goal_name(const struct goal *goal)
{
    return protobuf_c_enum_descriptor_get_value(&experiment__goal__descriptor, (int)goal->kind)->name;
}

json_t *recommendation_criterion(const struct goal *goal)
{
    static const char *const objectives[] = {[METRIC_COST] = "the least CPU time",
                                             [METRIC_PAUSE] = "the shortest longest pause",
                                             [METRIC_LATENCY] = "the least 99th percentile of request latency",
                                             [METRIC_HEAP] = "the smallest heap"};
    static const struct {
        const char *what, *unit;
        double scale;
    } bounds[METRIC_COUNT] = {[METRIC_PAUSE] = {"pauses under", " ms", 1e3},
                              [METRIC_LATENCY] = {"99% of requests under", " ms", 1e3},
                              [METRIC_HEAP] = {"a heap of at most", "m", 1.0 / (1 << 20)},
                              [METRIC_GC_SHARE] = {"the collector under", "% of the time", 100}};
    bool bounds_cost = goal->kind == EXPERIMENT__GOAL__footprint && !goal->bounds[METRIC_PAUSE] &&
                       !goal->bounds[METRIC_LATENCY] && !goal->bounds[METRIC_GC_SHARE];
    char text[400];
    int length = snprintf(text, sizeof text, "%s%s", objectives[ranking_objective(goal)],
                          bounds_cost ? " within 10% of the least CPU time" : "");
    const char *link = "with";
    for (enum metric i = METRIC_PAUSE; i < METRIC_COUNT; i++)
        if (goal->bounds[i] > 0) {
            length += snprintf(text + length, sizeof text - length, " %s %s %g%s", link, bounds[i].what,
                               goal->bounds[i] * bounds[i].scale, bounds[i].unit);
            link = "and";
        }
    return json_string(text);
}

/* Epsilon never collects: that it lasted for this run says nothing of the next. */
static bool collects(const json_t *row)
{
    return strcmp(report_text(row, "collector"), "epsilon") != 0;
}

static bool is_for_research(const json_t *row)
{
    return collects(row) && !java_flags_exist(row);
}

static bool is_for_java(const json_t *row)
{
    const json_t *hotspot = json_object_get(row, "hotspot");
    return java_flags_exist(row) && (!hotspot || report_has_outcome(hotspot, "same"));
}

static bool is_safe_for_java(const json_t *row)
{
    return is_for_java(row) && report_number(row, "heap_bytes") >= java_flags_safe_heap(row);
}

static bool is_confirmed(const json_t *row)
{
    return is_for_java(row) && json_object_get(row, "hotspot");
}

static const struct entrant *leader_of(const struct ranking *ranking)
{
    return ranking->entrants.length ? BUFFER_ITEMS(&ranking->entrants, struct entrant) : NULL;
}

bool recommendation_lacks_requests(const json_t *rows, size_t first, size_t count, const struct goal *goal)
{
    for (size_t i = first; i < first + count; i++)
        if (report_has_outcome(json_array_get(rows, i), "same"))
            return (goal->kind == EXPERIMENT__GOAL__latency || goal->bounds[METRIC_LATENCY]) &&
                   !report_number(json_array_get(rows, i), "requests");
    return false;
}

/* Times from unlike processors cannot be compared. */
static struct ranking rank(const json_t *rows, size_t first, size_t count, admission admits, const struct goal *goal,
                           enum advice_basis evidence)
{
    for (size_t i = first + 1; evidence == BY_REPLAYS && i < first + count; i++)
        if (strcmp(report_text(json_array_get(rows, i), "hardware"),
                   report_text(json_array_get(rows, first), "hardware")) != 0)
            evidence = BY_MODEL;
    return ranking_of(rows, first, recommendation_lacks_requests(rows, first, count, goal) ? 0 : count, admits, goal,
                      evidence);
}

/* Of the first of these fields in which any row served. A row whose heap has to be enlarged was not measured as it is
 * advised, so it competes only if there is no other within the bound on the heap. */
static struct ranking rank_main_field(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                      enum advice_basis evidence)
{
    static const admission fields[] = {is_safe_for_java, is_for_java, is_for_research};
    struct ranking ranking = {0};
    for (size_t i = 0; i < sizeof fields / sizeof *fields && !leader_of(&ranking); i++)
        ranking = rank(rows, first, count, fields[i], goal, evidence);
    const struct entrant *leader = leader_of(&ranking);
    if (leader && is_safe_for_java(leader->row) && goal->bounds[METRIC_HEAP] &&
        leader->values[METRIC_HEAP] > goal->bounds[METRIC_HEAP]) {
        buffer_free(&ranking.entrants);
        ranking = rank(rows, first, count, is_for_java, goal, evidence);
    }
    return ranking;
}

const json_t *recommendation_leader(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                    enum advice_basis evidence)
{
    struct ranking ranking = rank_main_field(rows, first, count, goal, evidence);
    const json_t *row = leader_of(&ranking) ? leader_of(&ranking)->row : NULL;
    buffer_free(&ranking.entrants);
    return row;
}

/* The best row that `java` does not have, if it seems better than `advised`, which is NULL or a row that it has. */
struct challenge {
    struct entrant challenger, advised;
    struct goal goal;
};

static bool find_challenge(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                           const json_t *advised, struct challenge *challenge)
{
    struct ranking all = rank(rows, first, count, collects, goal, BY_REPLAYS);
    *challenge = (struct challenge){.goal = all.goal};
    BUFFER_EACH (struct entrant, each, &all.entrants) {
        /* The margin is not held against `java`. */
        bool is_safe = report_number(each->row, "heap_bytes") >= java_flags_safe_heap(each->row);
        if (each->row == advised)
            challenge->advised = *each;
        else if (!challenge->advised.row && !challenge->challenger.row && is_for_research(each->row) &&
                 entrant_keeps_bounds(each) && (is_safe || ranking_objective(goal) != METRIC_HEAP))
            challenge->challenger = *each;
    }
    buffer_free(&all.entrants);
    return advised && !is_for_research(advised) && challenge->challenger.row && challenge->advised.row;
}

static void add_once(struct buffer *wanted, json_t *row)
{
    BUFFER_EACH (json_t *, each, wanted)
        if (*each == row)
            return;
    BUFFER_PUSH(wanted, json_t *, row);
}

void recommendation_find_reruns(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                struct buffer *wanted)
{
    struct ranking ranking = rank_main_field(rows, first, count, goal, BY_REPLAYS);
    ranking_find_undecided(&ranking, wanted);
    struct challenge challenge;
    if (leader_of(&ranking) && find_challenge(rows, first, count, goal, leader_of(&ranking)->row, &challenge) &&
        !ranking_separates(&challenge.goal, &challenge.challenger, &challenge.advised)) {
        add_once(wanted, challenge.challenger.row);
        add_once(wanted, challenge.advised.row);
    }
    buffer_free(&ranking.entrants);
}

static bool has_like_flags(const struct buffer *rows, size_t from, const json_t *row)
{
    json_t *flags = java_flags_of(row);
    bool is_found = false;
    for (size_t i = from; i < BUFFER_COUNT(rows, json_t *); i++) {
        json_t *others = java_flags_of(BUFFER_ITEMS(rows, json_t *)[i]);
        is_found |= json_equal(flags, others);
        json_decref(others);
    }
    json_decref(flags);
    return is_found;
}

static bool has_collector_of(const struct buffer *rows, size_t from, const json_t *row)
{
    for (size_t i = from; i < BUFFER_COUNT(rows, json_t *); i++)
        if (strcmp(report_text(BUFFER_ITEMS(rows, json_t *)[i], "collector"), report_text(row, "collector")) == 0)
            return true;
    return false;
}

/* HotSpot differs from a replay most in what one collector costs against another, so the best of each come first. */
static void choose_for_hotspot(const struct ranking *ranking, struct buffer *wanted)
{
    enum { MOST_CHOSEN = 4 };
    size_t from = BUFFER_COUNT(wanted, json_t *);
    for (int pass = 0; pass < 2; pass++)
        BUFFER_EACH (struct entrant, each, &ranking->entrants)
            if (BUFFER_COUNT(wanted, json_t *) - from < (pass ? CONTENDERS : MOST_CHOSEN) && is_for_java(each->row) &&
                entrant_keeps_bounds(each) && !(pass ? has_like_flags : has_collector_of)(wanted, from, each->row))
                BUFFER_PUSH(wanted, json_t *, each->row);
}

void recommendation_find_confirmations(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                       struct buffer *wanted)
{
    struct ranking confirmed = rank(rows, first, count, is_confirmed, goal, BY_HOTSPOT);
    struct ranking replayed = rank_main_field(rows, first, count, goal, BY_REPLAYS);
    size_t before = wanted->length;
    BUFFER_EACH (struct entrant, each, &confirmed.entrants)
        if (!each->is_measured)
            BUFFER_PUSH(wanted, json_t *, each->row);
    if (!leader_of(&confirmed))
        choose_for_hotspot(&replayed, wanted);
    else if (wanted->length == before)
        ranking_find_undecided(&confirmed, wanted);
    buffer_free(&confirmed.entrants);
    buffer_free(&replayed.entrants);
}

static json_t *flags_of(const json_t *row)
{
    return (java_flags_exist(row) ? java_flags_of : java_flags_for_reprise)(row);
}

/* The first that is measured, if any is; and of those that a replay cannot tell from it, the model's best. `tied` gets
 * the flags of the others among them. */
static const struct entrant *choose(const struct ranking *ranking, enum advice_basis evidence, json_t *tied)
{
    const struct entrant *leader = leader_of(ranking);
    enum metric objective = ranking_objective(&ranking->goal);
    if (!leader || !entrant_keeps_bounds(leader))
        return NULL;
    BUFFER_EACH (struct entrant, each, &ranking->entrants)
        if (!leader->is_measured && each->is_measured && entrant_keeps_bounds(each) &&
            (objective != METRIC_HEAP || each->values[objective] == leader->values[objective]))
            leader = each;
    objective = objective == METRIC_HEAP ? METRIC_COST : objective;
    LOCAL_BUFFER(equals);
    const struct entrant *chosen = leader;
    BUFFER_EACH (struct entrant, each, &ranking->entrants)
        if (each == leader ||
            (each->is_measured && entrant_keeps_bounds(each) && !ranking_separates(&ranking->goal, leader, each))) {
            BUFFER_PUSH(&equals, const struct entrant *, each);
            chosen = evidence != BY_HOTSPOT && each->modelled[objective] < chosen->modelled[objective] ? each : chosen;
        }
    BUFFER_EACH (const struct entrant *, each, &equals)
        if (*each != chosen)
            json_array_append_new(tied, flags_of((*each)->row));
    return chosen;
}

static json_t *describe_research(const json_t *rows, size_t first, size_t count, const struct goal *goal,
                                 const json_t *advised)
{
    struct challenge challenge;
    if (!find_challenge(rows, first, count, goal, advised, &challenge) ||
        (challenge.challenger.is_measured &&
         !ranking_separates(&challenge.goal, &challenge.challenger, &challenge.advised)))
        return json_null();
    enum metric objective = ranking_objective(goal);
    double before = challenge.advised.values[objective], gain = before - challenge.challenger.values[objective];
    if (gain <= (challenge.challenger.is_measured ? 0 : least_modelled_gain * before))
        return json_null();
    return json_pack("{so sf sb}", "flags", java_flags_for_reprise(challenge.challenger.row), "gain", gain / before,
                     "measured", challenge.challenger.is_measured && challenge.advised.is_measured);
}

static void mark(json_t *rows, size_t first, size_t count, const struct goal *goal)
{
    enum advice_basis evidence = BY_HOTSPOT;
    struct ranking ranking = rank(rows, first, count, is_confirmed, goal, evidence);
    if (!leader_of(&ranking))
        ranking = rank_main_field(rows, first, count, goal, evidence = BY_REPLAYS);
    json_t *tied = json_array();
    const struct entrant *chosen = choose(&ranking, evidence, tied);
    if (chosen) {
        json_t *row = chosen->row;
        const char *basis = evidence == BY_HOTSPOT ? "hotspot" : chosen->is_measured ? "replays" : "model";
        json_object_set_new(row, "recommended", json_true());
        json_object_set_new(row, "recommendation",
                            json_pack("{ss so so so ss sO so}", "goal", recommendation_goal_name(goal), "criterion",
                                      recommendation_criterion(goal), "flags",
                                      java_flags_exist(row) ? java_flags_of(row) : json_null(), "reprise_flags",
                                      java_flags_for_reprise(row), "basis", basis, "tied_with", tied, "research",
                                      describe_research(rows, first, count, goal, row)));
    }
    json_decref(tied);
    buffer_free(&ranking.entrants);
}

void recommendation_mark(json_t *rows, const struct goal *goal)
{
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count)
        mark(rows, first, count, goal);
}
