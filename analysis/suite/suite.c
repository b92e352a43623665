/* The phases of a suite's hunt: list the tests, run each once, run all in two orders, and hunt those with promise.
 *
 * This process boots one machine, links into it what the tests have in common, and keeps it at the runner's gate. All
 * else happens in forks. So a test pays for neither, and one that crashes or hangs takes no other with it. */
#include "analysis/suite/suite.h"

#include "analysis/origin.h"
#include "analysis/suite/discovery.h"
#include "analysis/suite/pollution.h"
#include "analysis/suite/runner.h"
#include "analysis/suite/survey.h"
#include "analysis/suite/test_hunt.h"
#include "base/buffer_items.h"
#include "base/printable.h"
#include "base/waiting.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    LONGEST_FIRST_RUN_SECONDS = 120,
    /* A longer test would hold up the runs of all. */
    MOST_TICKS_IN_ORDER = 300000000,
    TRIALS_IN_ORDER = 20,
    /* What a test's share of the time follows from. */
    PROMISE_ALONE = 1,
    PROMISE_OF_TWO_THREADS = 4,
    PROMISE_OF_MORE_THREADS = 6,
    PROMISE_OF_FAILURE = 7,
};

/* Of the time that is left as each begins. */
static const double FIRST_RUNS_SHARE = 0.7, ONE_FIRST_RUN_SHARE = 0.25, ORDERS_SHARE = 0.3, CONFIRMING_SHARE = 0.1;
/* A shorter search would not repay its preparation. */
static const double LEAST_SECONDS = 0.1, LEAST_FIRST_RUNS = 4;
/* Most finds come early, so no test gets much more than this until all have had their turn. */
static const double FIRST_PASS_SECONDS = 2;
static const double SECONDS_PER_TEST = 1;

static const char no_time[] = "the time was up before its turn", stopped[] = "the hunt was stopped first";

struct test {
    const char *name;
    json_t *entry; /* of the result */
    json_t *survey;
    struct test *next_part; /* the first of those that replace it, or its next sibling */
    bool is_split, is_part;
    json_t *after; /* the tests that seem to make it fail, until a hunt has looked into that */
    double promise;
    uint64_t trials;
};

static struct {
    struct suite_options options;
    struct forks forks;
    struct buffer tests; /* of pointers; parts come last */
    json_t *places;      /* in that, by name */
    double deadline;
    bool owes_turns; /* no time was given, so each test has its first hunt even after the deadline */
    int orders;
    uint64_t done, total;
    const char *unit;
} suite;

json_t *suite_blank_test(const char *name)
{
    return json_pack("{so sb si sn sn sn sb sn s[] s[]}", "test", printable_json(name), "found", false, "trials", 0,
                     "recording", "failure", "not_hunted", "set_aside", false, "polluter", "after", "needs");
}

static void refuse(struct test *test, const char *reason)
{
    json_object_set_new(test->entry, "not_hunted", printable_json(reason));
    test->promise = 0;
}

static struct test *add_test(const char *name)
{
    struct test *test = problem_require_memory(calloc(1, sizeof *test));
    test->entry = suite_blank_test(name);
    test->name = json_string_value(json_object_get(test->entry, "test"));
    refuse(test, no_time);
    json_object_set_new(suite.places, name, json_integer((json_int_t)BUFFER_COUNT(&suite.tests, struct test *)));
    BUFFER_PUSH(&suite.tests, struct test *, test);
    return test;
}

static struct test *test_called(const json_t *name)
{
    json_int_t place = json_integer_value(json_object_get(suite.places, json_string_value(name)));
    return BUFFER_ITEMS(&suite.tests, struct test *)[place];
}

static bool surveyed(const struct test *test, const char *fact)
{
    return json_is_true(json_object_get(test->survey, fact));
}

static double surveyed_number(const struct test *test, const char *fact)
{
    return json_number_value(json_object_get(test->survey, fact));
}

static double seconds_left(void)
{
    return waiting_may_go_on(&(struct problem){""}) ? suite.deadline - waiting_seconds() : 0;
}

/* What one job can still get, on a host that is as busy as it has been. */
static double cpu_seconds_left(void)
{
    const struct forks *forks = &suite.forks;
    return seconds_left() * (forks->cpu_seconds > 0 ? MIN(forks->cpu_seconds / forks->seconds, 1) : 1);
}

static bool may_start_hunt(void)
{
    return suite.owes_turns ? waiting_may_go_on(&(struct problem){""}) : seconds_left() > 0;
}

/* Waits until at most so many jobs run. */
static void await_jobs(size_t most, void (*take)(const struct fork_result *result))
{
    while (forks_count(&suite.forks) > most) {
        struct fork_result result;
        suite.options.show_progress(suite.done, suite.total, suite.unit);
        if (!forks_await(&suite.forks, &result))
            continue;
        take(&result);
        json_decref(result.messages);
        suite.done++;
    }
}

static void begin_phase(uint64_t total, const char *unit)
{
    suite.done = 0;
    suite.total = total;
    suite.unit = unit;
}

/* Listing. */

static bool share_outer_class(const char *name, const char *other)
{
    size_t length = strcspn(name, "#$");
    return length == strcspn(other, "#$") && strncmp(name, other, length) == 0;
}

/* Returns the names of those that can run. */
static json_t *adopt(json_t *listed)
{
    json_t *runnable = json_array(), *trouble;
    const char *name, *previous = "";
    size_t classes = 0;
    json_object_foreach(listed, name, trouble)
    {
        classes += !share_outer_class(name, previous);
        previous = name;
        if ((classes - 1) % suite.options.parts != suite.options.part)
            continue;
        struct test *test = add_test(name);
        if (json_is_string(trouble)) {
            test->survey = json_object();
            refuse(test, json_string_value(trouble));
        } else {
            json_array_append_new(runnable, json_string(name));
        }
    }
    return runnable;
}

/* The first run of each. */

static void survey(void *test)
{
    forks_tell(survey_test(((const struct test *)test)->name, &suite.options.hunting.rules));
}

static void assess(struct test *test)
{
    double threads = surveyed_number(test, "threads");
    test->promise = surveyed(test, "fails")     ? PROMISE_OF_FAILURE
                    : !surveyed(test, "varies") ? 0
                    : threads > 2               ? PROMISE_OF_MORE_THREADS
                    : threads > 1               ? PROMISE_OF_TWO_THREADS
                                                : PROMISE_ALONE;
    json_object_update_new(test->entry, json_pack("{si sb ss?}", "trials", 1, "set_aside", test->promise == 0,
                                                  "not_hunted", test->promise == 0 ? NULL : no_time));
}

/* Parts of a test that offers nothing need no run of their own. */
static void split(struct test *whole, const json_t *parts)
{
    struct test **link = &whole->next_part;
    whole->is_split = true;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const char *name = json_string_value(json_array_get(parts, i));
        if (json_object_get(suite.places, name) || !selection_has(&suite.options.selection, name))
            continue;
        struct test *part = *link = add_test(name);
        link = &part->next_part;
        part->is_part = true;
        if (whole->promise == 0) {
            part->survey = whole->survey;
            assess(part);
        }
        suite.total += whole->promise != 0;
    }
    whole->promise = 0;
}

static void take_survey(const struct fork_result *result)
{
    struct test *test = result->context;
    test->survey = json_incref(json_array_get(result->messages, 0)) ?: json_object();
    const json_t *refusal = json_object_get(test->survey, "refusal"), *parts = json_object_get(test->survey, "parts");
    if (!parts) {
        refuse(test, refusal                    ? json_string_value(refusal)
                     : waiting_is_interrupted() ? stopped
                     : result->was_stopped      ? "its first run took too long for the time"
                                                : result->trouble);
        return;
    }
    assess(test);
    if (!test->is_part && (json_array_size(parts) || !selection_has(&suite.options.selection, test->name)))
        split(test, parts);
}

static bool survey_all(struct problem *problem)
{
    double end = waiting_seconds() + FIRST_RUNS_SHARE * seconds_left();
    double longest = MIN(ONE_FIRST_RUN_SHARE * seconds_left(), LONGEST_FIRST_RUN_SECONDS);
    begin_phase(BUFFER_COUNT(&suite.tests, struct test *), "first runs");
    for (size_t next = 0; waiting_seconds() < end && seconds_left() > 0;) {
        if (next == BUFFER_COUNT(&suite.tests, struct test *)) {
            if (!forks_count(&suite.forks))
                break;
            await_jobs(forks_count(&suite.forks) - 1, take_survey);
            continue;
        }
        struct test *test = BUFFER_ITEMS(&suite.tests, struct test *)[next++];
        if (!test->survey && !forks_start(&suite.forks, survey, test, longest, problem))
            return false;
        await_jobs(suite.options.hunting.jobs - 1, take_survey);
    }
    await_jobs(0, take_survey);
    return true;
}

/* As they were listed, with each one's parts in its place. */
static void gather(struct buffer *tests)
{
    BUFFER_EACH (struct test *, each, &suite.tests)
        for (struct test *test = *each; test && !(*each)->is_part; test = test->next_part)
            if (!test->is_split)
                BUFFER_PUSH(tests, struct test *, test);
}

/* All in one machine, forwards and backwards. Of any two tests, each then comes before the other once. */

static void run_in_order(void *is_backwards)
{
    LOCAL_BUFFER(tests);
    json_t *names = json_array(), *ticks = json_object(), *failed = json_object();
    gather(&tests);
    BUFFER_EACH (struct test *, each, &tests) {
        json_t *own = json_object_get((*each)->survey, "ticks");
        if (!own || json_integer_value(own) > MOST_TICKS_IN_ORDER)
            continue;
        const char *neighbour = json_string_value(json_array_get(names, 0));
        if (neighbour && !suite.options.mixes_classes && !share_outer_class((*each)->name, neighbour)) {
            pollution_search(names, ticks, failed);
            json_array_clear(names);
        }
        json_array_insert_new(names, *(bool *)is_backwards ? 0 : json_array_size(names), json_string((*each)->name));
        json_object_set(ticks, (*each)->name, own);
        if (surveyed(*each, "fails"))
            json_object_set_new(failed, (*each)->name, json_true());
    }
    pollution_search(names, ticks, failed);
    forks_tell(json_pack("{sb}", "done", true));
}

static void take_pollution(const struct fork_result *result)
{
    for (size_t i = 0; i < json_array_size(result->messages); i++) {
        json_t *message = json_array_get(result->messages, i), *after = json_object_get(message, "after");
        if (json_object_get(message, "done")) {
            suite.orders++;
            continue;
        }
        struct test *test = test_called(json_object_get(message, "test"));
        if (!after)
            json_object_set(test->entry, "needs", json_object_get(message, "needs"));
        else if (!test->after || json_array_size(after) < json_array_size(test->after))
            test->after = json_incref(after);
    }
}

static bool try_orders(struct problem *problem)
{
    static bool directions[] = {false, true};
    size_t jobs = MIN(suite.options.hunting.jobs, COUNT_OF(directions));
    double seconds = ORDERS_SHARE * seconds_left() * (jobs > 1 ? 1 : 0.5);
    begin_phase(COUNT_OF(directions), "orders");
    for (size_t i = 0; i < COUNT_OF(directions) && seconds_left() > 0; i++) {
        if (!forks_start(&suite.forks, run_in_order, &directions[i], seconds, problem))
            return false;
        await_jobs(jobs - 1, take_pollution);
    }
    await_jobs(0, take_pollution);
    return true;
}

/* Hunts. */

struct hunt_job {
    struct test_hunt hunt;
    struct test *test;
};

static void blame_order(struct test *test, json_t *finding)
{
    json_object_set(test->entry, "after", test->after);
    /* If some schedule passes, the earlier tests may have done no more than shift the clock or a hash. */
    if (json_array_size(test->after) == 1 && json_is_true(json_object_get(finding, "fails_always")))
        json_object_set(test->entry, "polluter", json_array_get(test->after, 0));
}

static void take_finding(struct test *test, json_t *finding)
{
    double trials = json_number_value(json_object_get(finding, "trials"));
    double schedules = json_number_value(json_object_get(finding, "schedules"));
    bool found = json_is_true(json_object_get(finding, "found"));
    test->trials += (uint64_t)trials;
    json_object_update(test->entry, finding);
    json_object_update_new(
        test->entry, json_pack("{sI sn sb}", "trials", (json_int_t)test->trials, "not_hunted", "set_aside", false));
    /* If some trial passes, the earlier tests may have done no more than shift the clock or a hash. */
    if (json_is_true(json_object_get(finding, "passes")))
        json_object_set_new(test->entry, "needs", json_array());
    /* A test whose trials repeat each other has little more to show. */
    test->promise *= found ? 0 : (1 + 3 * schedules / MAX(trials, 1)) / 4;
    if (!found && test->trials < 2 && suite.options.hunting.trials > 1)
        json_object_set_new(test->entry, "not_hunted",
                            json_string("its share of the time was too short for a second run"));
}

static void take_hunt(const struct fork_result *result)
{
    struct hunt_job *job = result->context;
    struct test *test = job->test;
    json_t *finding = json_array_get(result->messages, 0);
    bool found = json_is_true(json_object_get(finding, "found"));
    if (test->after && found)
        blame_order(test, finding);
    if (json_object_get(finding, "found") && (found || !test->after))
        take_finding(test, finding);
    else if (!test->after && !result->was_stopped)
        refuse(test, json_string_value(json_object_get(finding, "refusal")) ?: result->trouble);
    test->after = NULL;
    json_decref((json_t *)job->hunt.tests);
    free(job);
}

static bool start_hunt(struct test *test, double share, size_t waiting, struct problem *problem)
{
    struct hunt_job *job = problem_require_memory(malloc(sizeof *job));
    json_t *tests = test->after ? json_copy(test->after) : json_array();
    json_array_append_new(tests, json_string(test->name));
    *job = (struct hunt_job){{suite.options.hunting, tests}, test};
    struct hunt_options *options = &job->hunt.options;
    options->seed =
        origin_mix(origin_mix(options->seed, XXH3_64bits(test->name, strlen(test->name))), test->trials) >> 32;
    options->seconds = suite.owes_turns ? INFINITY : seconds_left();
    options->cpu_seconds = isfinite(share) ? share : 0;
    options->is_brief = share <= FIRST_PASS_SECONDS;
    options->trials = test->after ? TRIALS_IN_ORDER : options->trials - test->trials;
    options->jobs = (uint32_t)MAX(options->jobs / waiting, 1);
    if (forks_start(&suite.forks, test_hunt_run, job, INFINITY, problem))
        return true;
    json_decref(tests);
    free(job);
    return false;
}

static bool confirm_orders(struct problem *problem)
{
    double suspects = 0;
    BUFFER_EACH (struct test *, test, &suite.tests)
        suspects += (*test)->after != NULL;
    double share = MAX(CONFIRMING_SHARE * cpu_seconds_left() / MAX(suspects, 1), FIRST_PASS_SECONDS);
    begin_phase(0, "orders");
    BUFFER_EACH (struct test *, test, &suite.tests) {
        if ((*test)->after && may_start_hunt() && !start_hunt(*test, share, SIZE_MAX, problem))
            return false;
        await_jobs(suite.options.hunting.jobs - 1, take_hunt);
    }
    await_jobs(0, take_hunt);
    return true;
}

/* Among equals the quick ones go first, so that time which runs out is lost to few. */
static int compare_promise(const void *a, const void *b)
{
    const struct test *left = *(struct test *const *)a, *right = *(struct test *const *)b;
    return LARGER_FIRST(left->promise, right->promise)
               ?: LARGER_FIRST(surveyed_number(right, "ticks"), surveyed_number(left, "ticks"));
}

/* Each share is of what is left as the test's turn comes, so time that one does not need goes to the others. About
 * `least` of it goes into the preparation. */
static bool hunt_pass(bool is_first, struct problem *problem)
{
    LOCAL_BUFFER(queue);
    double promise = 0;
    BUFFER_EACH (struct test *, test, &suite.tests)
        if ((*test)->promise > 0 && (*test)->trials < suite.options.hunting.trials)
            promise += (*BUFFER_PUSH(&queue, struct test *, *test))->promise;
    BUFFER_SORT(&queue, struct test *, compare_promise);
    size_t count = BUFFER_COUNT(&queue, struct test *), jobs = suite.options.hunting.jobs;
    begin_phase(count, is_first ? "hunts" : "longer hunts");
    BUFFER_EACH (struct test *, each, &queue) {
        struct test *test = *each;
        double least = MAX(LEAST_SECONDS, LEAST_FIRST_RUNS * surveyed_number(test, "seconds"));
        double left = cpu_seconds_left();
        double share = left * (double)jobs * test->promise / MAX(promise, test->promise);
        promise -= test->promise;
        if (!may_start_hunt() || (!is_first && MIN(share, left) < 2 * least))
            continue;
        share = is_first && isfinite(left) ? MAX(least, MIN(share - least, FIRST_PASS_SECONDS)) : share - least;
        if (!start_hunt(test, share, count, problem))
            return false;
        await_jobs(jobs - 1, take_hunt);
    }
    await_jobs(0, take_hunt);
    return true;
}

static void choose_deadline(void)
{
    if (isfinite(suite.deadline) || suite.options.hunting.trials != UINT64_MAX)
        return;
    double seconds = 0;
    BUFFER_EACH (struct test *, test, &suite.tests)
        seconds += (*test)->promise > 0 ? SECONDS_PER_TEST : 0;
    suite.owes_turns = true;
    suite.deadline = waiting_seconds() + MAX(seconds, suite.options.default_seconds);
}

static bool search(struct problem *problem)
{
    if (!survey_all(problem))
        return false;
    choose_deadline();
    if (suite.options.varies_order && !(try_orders(problem) && confirm_orders(problem)))
        return false;
    if (!hunt_pass(true, problem))
        return false;
    suite.owes_turns = false;
    return !isfinite(suite.deadline) || hunt_pass(false, problem);
}

json_t *suite_hunt(const struct suite_options *options, struct problem *problem)
{
    suite = (typeof(suite)){*options,
                            {options->hunting.store, .stopping_signal = SIGKILL},
                            .places = json_object(),
                            .deadline = waiting_seconds() + options->hunting.seconds};
    runner_prepare(&suite.options.hunting.stage);
    stage_create(&suite.options.hunting.stage);
    json_t *listed =
        stage_reach_gate(problem) ? discovery_list(&suite.forks, options->classes, &options->selection, problem) : NULL;
    if (!listed)
        return NULL;
    json_t *runnable = adopt(listed);
    survey_warm_up(runnable, &options->hunting.rules);
    json_decref(runnable);
    json_decref(listed);
    if (!stage_reach_gate(problem) || !search(problem))
        return NULL;
    LOCAL_BUFFER(tests);
    json_t *entries = json_array();
    gather(&tests);
    BUFFER_EACH (struct test *, test, &tests) {
        const char *reason = json_string_value(json_object_get((*test)->entry, "not_hunted")) ?: "";
        if (waiting_is_interrupted() && strcmp(reason, no_time) == 0)
            refuse(*test, stopped);
        json_array_append(entries, (*test)->entry);
    }
    return json_pack("{so si}", "tests", entries, "orders", suite.orders);
}
