/* Lists the tests, hunts them, and prints their tables. The text is made from the JSON. */
#include "analysis/suite/stress.h"

#include "analysis/suite/forks.h"
#include "analysis/suite/runner.h"
#include "analysis/suite/stress_tally.h"
#include "base/printable.h"
#include "base/waiting.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

enum { WIDEST_OUTCOME = 40 };

static struct hunt_options hunting;

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name)) ?: "";
}

static json_int_t number_of(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void pass_on(const struct runner_report *report)
{
    forks_tell(json_pack("{so so so}", "kind", printable_json(report->kind), "test", printable_json(report->test),
                         "detail", printable_json(report->detail)));
}

static void list(void *classes)
{
    struct problem problem;
    runner_listen(pass_on);
    if (runner_begin("list", classes, &problem))
        trial_approach(NULL);
}

static json_t *case_of(const json_t *report)
{
    const char *kind = text_of(report, "kind"), *expect = strcmp(kind, "ACCEPTABLE") == 0               ? "acceptable"
                                                          : strcmp(kind, "ACCEPTABLE_INTERESTING") == 0 ? "interesting"
                                                                                                        : "forbidden";
    return json_pack("{ss ss ss}", "outcome", text_of(report, "test"), "expect", expect, "description",
                     text_of(report, "detail"));
}

/* False if the listing did not come to its end. */
static bool take_listing(const json_t *reports, json_t *tests)
{
    json_t *cases = NULL;
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        const char *kind = text_of(report, "kind");
        bool is_broken = strcmp(kind, "broken") == 0;
        if (strcmp(kind, "end") == 0)
            return true;
        if (is_broken || strcmp(kind, "test") == 0)
            json_array_append_new(tests, json_pack("{ss si si s[] ss? so}", "test", text_of(report, "test"), "trials",
                                                   0, "unsupported", 0, "outcomes", "refusal",
                                                   is_broken ? text_of(report, "detail") : NULL, "cases",
                                                   cases = json_array()));
        else
            json_array_append_new(cases, case_of(report));
    }
    return false;
}

static bool find_tests(struct forks *forks, const json_t *classes, json_t *tests, struct problem *problem)
{
    struct fork_result ending;
    if (!stage_reach_gate(problem) || !forks_start(forks, list, (void *)classes, INFINITY, problem))
        return false;
    while (!forks_await(forks, &ending))
        continue;
    bool is_whole = take_listing(ending.messages, tests);
    json_decref(ending.messages);
    return is_whole ||
           problem_set(problem, "the tests could not be listed%s%s", *ending.trouble ? ": " : "", ending.trouble);
}

static void run_job(void *test)
{
    struct stress_job job = {hunting, test};
    stress_tally_run(&job);
}

static void await_job(struct forks *forks)
{
    struct fork_result ending;
    while (!forks_await(forks, &ending))
        continue;
    if (json_array_size(ending.messages))
        json_object_update(ending.context, json_array_get(ending.messages, 0));
    else
        json_object_set_new(ending.context, "refusal", json_string(ending.trouble));
    json_decref(ending.messages);
}

json_t *stress_hunt(const struct hunt_options *options, const json_t *classes,
                    void (*show_progress)(uint64_t done, uint64_t total), struct problem *problem)
{
    hunting = *options;
    /* These would boot anew or collect, which takes a thousand times as long as such a test. */
    hunting.rules.variations &= ~(VARIATION(SET_ORDER) | VARIATION(PROCESSORS) | VARIATION(GC));
    runner_prepare(&hunting.stage);
    stage_create(&hunting.stage);
    struct forks forks = {hunting.store, .stopping_signal = SIGTERM};
    json_t *tests = json_array();
    if (!find_tests(&forks, classes, tests, problem)) {
        json_decref(tests);
        return NULL;
    }
    size_t count = json_array_size(tests);
    for (size_t i = 0; i < count; i++) {
        json_t *test = json_array_get(tests, i);
        if (forks_count(&forks) == hunting.jobs)
            await_job(&forks);
        show_progress(i - forks_count(&forks), count);
        if (!*text_of(test, "refusal") &&
            !(waiting_may_go_on(problem) && forks_start(&forks, run_job, test, INFINITY, problem)))
            json_object_set_new(test, "refusal", printable_json(problem->text));
    }
    while (forks_count(&forks))
        await_job(&forks);
    buffer_free(&forks.running);
    for (size_t i = 0; i < count; i++)
        json_object_del(json_array_get(tests, i), "cases");
    return tests;
}

bool stress_has_failed(const json_t *test)
{
    const json_t *rows = json_object_get(test, "outcomes");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *expect = text_of(row, "expect");
        if (number_of(row, "count") && (strcmp(expect, "forbidden") == 0 || strcmp(expect, "error") == 0))
            return true;
    }
    return false;
}

static const char *label_of(const json_t *row)
{
    return *text_of(row, "outcome") || number_of(row, "count") ? text_of(row, "outcome") : "(any other)";
}

static void print_remark(FILE *stream, const char *lead, const char *text, const char *end)
{
    if (!*text)
        return;
    fputs(lead, stream);
    printable_print(stream, text);
    fputs(end, stream);
}

static void print_table(FILE *stream, const json_t *rows)
{
    size_t width = strlen("outcome");
    for (size_t i = 0; i < json_array_size(rows); i++)
        width = MAX(width, strnlen(label_of(json_array_get(rows, i)), WIDEST_OUTCOME));
    fprintf(stream, "  %-*s  %7s  expect\n", (int)width, "outcome", "trials");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *expect = text_of(row, "expect");
        fputs("  ", stream);
        printable_print(stream, label_of(row));
        fprintf(stream, "%*s  %7" JSON_INTEGER_FORMAT "  %s", (int)(width - strnlen(label_of(row), WIDEST_OUTCOME)), "",
                number_of(row, "count"), expect);
        print_remark(stream, ": ", text_of(row, "description"), "");
        print_remark(stream, " [recorded as ", text_of(row, "recording"), "]");
        print_remark(stream, " [not recorded: ", text_of(row, "unrecorded"), "]");
        fputc('\n', stream);
    }
}

void stress_print(FILE *stream, const json_t *tests)
{
    size_t failed = 0, refused = 0, count = json_array_size(tests);
    for (size_t i = 0; i < count; i++) {
        const json_t *test = json_array_get(tests, i);
        printable_print(stream, text_of(test, "test"));
        if (*text_of(test, "refusal")) {
            print_remark(stream, ": not run: ", text_of(test, "refusal"), "\n\n");
            refused++;
            continue;
        }
        failed += stress_has_failed(test);
        fprintf(stream, ": %s in %" JSON_INTEGER_FORMAT " trials", stress_has_failed(test) ? "failed" : "passed",
                number_of(test, "trials"));
        if (number_of(test, "unsupported"))
            fprintf(stream, ", of which %" JSON_INTEGER_FORMAT " could not run to the end",
                    number_of(test, "unsupported"));
        fputc('\n', stream);
        print_table(stream, json_object_get(test, "outcomes"));
        fputc('\n', stream);
    }
    fprintf(stream, "%zu test%s: %zu passed, %zu failed, %zu not run. `reprise show NAME` tells a recording's story.\n",
            count, count == 1 ? "" : "s", count - failed - refused, failed, refused);
}
