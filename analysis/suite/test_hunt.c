/* Turns the suite's options into those of a hunt of the tests, and runs that. */
#include "analysis/suite/test_hunt.h"

#include "analysis/hunt/finding.h"
#include "analysis/suite/forks.h"
#include "analysis/suite/runner.h"
#include "base/buffer_items.h"
#include "base/printable.h"

#include <string.h>

/* The recording shows the command that runs these tests without a suite. */
static void name_tests(struct hunt_options *options, const json_t *tests)
{
    static struct buffer command;
    buffer_append(&command, options->command, options->command_length * sizeof *options->command);
    for (size_t i = 0; i < json_array_size(tests); i++)
        BUFFER_PUSH(&command, const char *, json_string_value(json_array_get(tests, i)));
    options->command = BUFFER_ITEMS(&command, char *const);
    options->command_length = BUFFER_COUNT(&command, char *);
    const char *first = json_string_value(json_array_get(tests, 0));
    options->stage.subject = problem_require_memory(strndup(first, strcspn(first, "#")));
}

static json_t *find(struct test_hunt *hunt, struct problem *problem)
{
    static struct hunt_result result;
    struct recording recording = {0};
    if (!store_reopen(hunt->options.store, problem) || !hunt_search(&hunt->options, &result, problem))
        return NULL;
    result.found &= result.fails_plainly || json_array_size(hunt->tests) == 1;
    if (result.found &&
        !(hunt_record(&result, NULL, problem) && store_load(hunt->options.store, &result.key, &recording, problem))) {
        problem_set(problem, "a trial failed, but has no recording: %s", problem->text);
        return NULL;
    }
    json_t *finding = finding_json(&result);
    json_object_set_new(finding, "recording", printable_json(result.found ? recording.summary->name : NULL));
    recording_free(&recording);
    return finding;
}

void test_hunt_run(void *test_hunt)
{
    struct test_hunt *hunt = test_hunt;
    struct problem problem;
    name_tests(&hunt->options, hunt->tests);
    hunt->options.stage.take_option = runner_link_ahead;
    hunt->options.show_progress = NULL;
    runner_listen(NULL);
    runner_request("run", hunt->tests);
    forks_tell(find(hunt, &problem) ?: json_pack("{so}", "refusal", printable_json(problem.text)));
}
