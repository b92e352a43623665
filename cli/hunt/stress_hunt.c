/* Checks the flags, and reports. */
#include "cli/hunt/stress_hunt.h"

#include "analysis/suite/stress.h"
#include "base/printable.h"
#include "base/waiting.h"
#include "cli/hunt/hunt_options.h"
#include "cli/output.h"
#include "cli/progress.h"

#include <string.h>

enum { DEFAULT_TRIALS = 2000 };

static const flag_set FOREIGN_FLAGS = FLAG(name) | FLAG(passing) | FLAG(junit) | FLAG(rerun) | FLAG(suite) |
                                      FLAG(build) | FLAG(include) | FLAG(exclude) | FLAG(tags) | FLAG(known) |
                                      FLAG(junit_xml) | FLAG(part) | FLAG(slurm) | FLAG(fail_on) | FLAG(start_at);

static void show_progress(uint64_t done, uint64_t total)
{
    progress_show(done, total, "tests");
}

static json_t *given_classes(const struct invocation *invocation)
{
    json_t *classes = json_array();
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++) {
        if (FOREIGN_FLAGS >> given->flag & 1)
            fail("%s cannot go with --jcstress", flag_info[given->flag].spelling);
        if (given->flag != FLAG_jcstress)
            continue;
        if (!*given->value || !printable_as_it_is(given->value))
            fail("--jcstress needs the name of a class");
        json_array_append_new(classes, printable_json(given->value));
    }
    return classes;
}

int stress_hunt_run(const struct invocation *invocation)
{
    json_t *classes = given_classes(invocation);
    struct hunt_options options = *hunt_options_prepare(invocation);
    if (!invocation->flags[FLAG_trials] && !invocation->flags[FLAG_hunt_time])
        options.trials = DEFAULT_TRIALS;
    waiting_catch_signals();
    struct problem problem;
    json_t *tests = stress_hunt(&options, classes, show_progress, &problem);
    json_decref(classes);
    progress_end();
    if (!tests)
        fail("%s", problem.text);
    bool found = false, is_whole = true;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        found |= stress_has_failed(json_array_get(tests, i));
        is_whole &= json_is_null(json_object_get(json_array_get(tests, i), "refusal"));
    }
    if (invocation->flags[FLAG_json])
        output_json(json_pack("{sb sI sO}", "found", found, "seed", (json_int_t)options.seed, "tests", tests));
    else
        stress_print(stdout, tests);
    json_decref(tests);
    fflush(stdout);
    waiting_pass_signal_on();
    return found ? 1 : is_whole ? 0 : EXIT_REPRISE_FAILED;
}
