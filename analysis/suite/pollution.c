/* A run of many tests is a plain one that goes on whatever fails; only the runner's reports count. */
#include "analysis/suite/pollution.h"

#include "analysis/suite/forks.h"
#include "analysis/suite/runner.h"

#include <string.h>
#include <sys/param.h>

/* A run is given up once it takes so much more than its tests took alone. */
enum { TICKS_FACTOR = 3, SPARE_TICKS = 50000000, FINEST_SPLIT = 8 };

enum outcome { OUTCOME_NONE, OUTCOME_PASSED, OUTCOME_FAILED };

static struct {
    const json_t *ticks;
    json_t *outcomes; /* of the latest run: by name, in the order in which they started */
    json_t *culprits; /* lists that have changed some test's outcome */
} pollution;

static enum outcome outcome_in(const json_t *outcomes, const char *test)
{
    return (enum outcome)json_integer_value(json_object_get(outcomes, test));
}

static void hear(const struct runner_report *report)
{
    enum outcome told = strcmp(report->kind, "failed") == 0   ? OUTCOME_FAILED
                        : strcmp(report->kind, "passed") == 0 ? OUTCOME_PASSED
                                                              : OUTCOME_NONE;
    if (*report->test)
        json_object_set_new(pollution.outcomes, report->test,
                            json_integer(MAX(told, outcome_in(pollution.outcomes, report->test))));
}

static void run(const json_t *tests)
{
    uint64_t ticks = SPARE_TICKS;
    for (size_t i = 0; i < json_array_size(tests); i++)
        ticks += TICKS_FACTOR *
                 json_integer_value(json_object_get(pollution.ticks, json_string_value(json_array_get(tests, i))));
    json_object_clear(pollution.outcomes);
    if (!runner_begin("report", tests, &(struct problem){""}))
        return;
    machine_pause_at(machine_tick() + ticks);
    trial_approach(NULL);
}

static bool ends_so(json_t *before, const char *test, enum outcome outcome)
{
    json_t *tests = json_copy(before);
    json_array_append_new(tests, json_string(test));
    run(tests);
    json_decref(tests);
    return outcome_in(pollution.outcomes, test) == outcome;
}

static json_t *without(const json_t *tests, size_t start, size_t end)
{
    json_t *rest = json_array();
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (i < start || i >= end)
            json_array_append(rest, json_array_get(tests, i));
    return rest;
}

/* Drops one piece after another, from halves down to eighths. Takes `before` over. */
static json_t *narrow(json_t *before, const char *test, enum outcome outcome)
{
    for (size_t pieces = 2, piece = 0, count; (count = json_array_size(before)) > 1 && pieces <= FINEST_SPLIT;) {
        size_t start = piece * count / pieces, end = (piece + 1) * count / pieces;
        json_t *rest = without(before, start, end);
        if (start < end && ends_so(rest, test, outcome)) {
            json_decref(before);
            before = rest;
            pieces = 2;
            piece = 0;
            continue;
        }
        json_decref(rest);
        piece = (piece + 1) % pieces;
        pieces *= piece ? 1 : 2;
    }
    return before;
}

/* NULL if the outcome does not depend on them. One polluter mostly has many victims, so the known ones come first. */
static json_t *find_culprits(json_t *before, const char *test, enum outcome outcome)
{
    json_t *nothing = json_array();
    bool is_opposite_alone = ends_so(nothing, test, outcome == OUTCOME_FAILED ? OUTCOME_PASSED : OUTCOME_FAILED);
    json_decref(nothing);
    if (!is_opposite_alone)
        return NULL;
    for (size_t i = 0; i < json_array_size(pollution.culprits); i++)
        if (ends_so(json_array_get(pollution.culprits, i), test, outcome))
            return json_array_get(pollution.culprits, i);
    json_t *culprits = narrow(json_copy(before), test, outcome);
    json_array_append_new(pollution.culprits, culprits);
    return ends_so(culprits, test, outcome) ? culprits : NULL;
}

static void examine(json_t *outcomes, const json_t *failed)
{
    json_t *before = json_array(), *value;
    const char *test;
    json_object_foreach(outcomes, test, value)
    {
        enum outcome outcome = outcome_in(outcomes, test);
        bool is_surprise = outcome == (json_object_get(failed, test) ? OUTCOME_PASSED : OUTCOME_FAILED);
        json_t *culprits = is_surprise && json_array_size(before) ? find_culprits(before, test, outcome) : NULL;
        if (culprits)
            forks_tell(json_pack("{ss sO}", "test", test, outcome == OUTCOME_FAILED ? "after" : "needs", culprits));
        /* The first failure of a run is the one that a recording shows. */
        if (outcome == OUTCOME_PASSED)
            json_array_append_new(before, json_string(test));
    }
    json_decref(before);
}

void pollution_search(const json_t *tests, const json_t *ticks, const json_t *failed)
{
    pollution = (typeof(pollution)){ticks, json_object(), json_array()};
    runner_listen(hear);
    /* A run that gets stuck is followed by one of the tests that it did not come to. */
    for (json_t *left = json_deep_copy(tests); json_array_size(left);) {
        run(left);
        json_t *outcomes = json_deep_copy(pollution.outcomes);
        examine(outcomes, failed);
        json_array_remove(left, 0);
        for (size_t i = json_array_size(left); i-- > 0;)
            if (json_object_get(outcomes, json_string_value(json_array_get(left, i))))
                json_array_remove(left, i);
        json_decref(outcomes);
    }
}
