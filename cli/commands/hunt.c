/* reprise hunt: search for a failing run, shrink it, store it and tell its story. */
#include "analysis/hunt/hunt.h"
#include "analysis/hunt/finding.h"
#include "base/waiting.h"
#include "cli/cluster/dispatching.h"
#include "cli/command.h"
#include "cli/hunt/hunt_options.h"
#include "cli/hunt/hunted_recording.h"
#include "cli/hunt/slurm_hunt.h"
#include "cli/hunt/stress_hunt.h"
#include "cli/hunt/suite_hunt.h"
#include "cli/hunt/system_hunt.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "store/disk.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* By its whole path, since a hunt may enter the directory of its tests, and opens the store again at each fork. */
static void open_store(const struct invocation *invocation)
{
    static char whole[2 * PATH_MAX];
    const char *path = operand_store_path(invocation);
    char here[PATH_MAX];
    struct invocation anchored = *invocation;
    if (*path && *path != '/' && getcwd(here, sizeof here)) {
        snprintf(whole, sizeof whole, "%s/%s", here, path);
        anchored.flags[FLAG_store] = whole;
    }
    operand_store(&anchored);
}

/* A mistake about the store should not cost a long search. */
static void check_store(const struct invocation *invocation)
{
    struct problem problem;
    struct store *store = operand_store(invocation);
    const char *name = invocation->flags[FLAG_name], *passing = invocation->flags[FLAG_passing];
    if (!disk_check_room(store, &problem) || (name && !store_check_new_name(store, name, &problem)) ||
        (passing && !store_check_new_name(store, passing, &problem)))
        fail("%s", problem.text);
    if (name && passing && strcmp(name, passing) == 0)
        fail("--name and --passing need different names");
}

/* Returns the recording's name. */
static json_t *store_failure(const struct invocation *invocation, struct hunt_result *result)
{
    struct store *store = operand_store(invocation);
    const char *passing = invocation->flags[FLAG_passing];
    struct recording recording = {0};
    struct problem problem;
    /* First, so that `last` is the failing one. */
    if (passing && !result->fails_always && !hunt_record_passing(result, passing, &problem))
        say("warning: no passing run was recorded: %s", problem.text);
    if (!hunt_record(result, invocation->flags[FLAG_name], &problem) ||
        !store_load(store, &result->key, &recording, &problem))
        fail("%s", problem.text);
    json_t *name = printable_json(recording.summary->name);
    recording_free(&recording);
    return name;
}

static json_t *hunt_here(const struct invocation *invocation, const struct hunt_options *hunting)
{
    static struct hunt_result result;
    struct problem problem;
    waiting_catch_signals();
    bool has_searched = hunt_search(hunting, &result, &problem);
    progress_end();
    if (!has_searched)
        fail("%s", problem.text);

    json_t *name = result.found ? store_failure(invocation, &result) : json_null();
    json_t *finding = finding_json(&result);
    json_object_set_new(finding, "recording", name);
    return finding;
}

/* Releases it. */
static void print_finding(json_t *finding)
{
    finding_print(stdout, finding);
    if (json_is_true(json_object_get(finding, "found"))) {
        fputs("\nRecorded as ", stdout);
        printable_print(stdout, json_string_value(json_object_get(finding, "recording")));
        puts(": replay, debug, stack and races take that name.");
    }
    json_decref(finding);
}

static int hunt(const struct invocation *invocation)
{
    dispatching_check(invocation);
    if (invocation->flags[FLAG_ship] && !invocation->flags[FLAG_slurm])
        fail("--ship needs --slurm");
    open_store(invocation);
    if (invocation->flags[FLAG_rerun] || !system_hunt_is_meant(invocation))
        invocation = hunted_recording_resolve(invocation);
    if (system_hunt_is_meant(invocation)) {
        check_store(invocation);
        return system_hunt_run(invocation);
    }
    if (invocation->flags[FLAG_jcstress]) {
        check_store(invocation);
        return stress_hunt_run(invocation);
    }
    if (suite_hunt_is_meant(invocation)) {
        check_store(invocation);
        return suite_hunt_run(invocation);
    }
    const struct hunt_options *hunting = hunt_options_prepare(invocation);
    check_store(invocation);
    json_t *finding =
        invocation->flags[FLAG_slurm] ? slurm_hunt_run(invocation, hunting) : hunt_here(invocation, hunting);
    bool found = json_is_true(json_object_get(finding, "found"));
    if (invocation->flags[FLAG_json])
        output_json(finding);
    else
        print_finding(finding);
    /* A hunt that was cut off must not look like a clean one. */
    if (!found)
        waiting_pass_signal_on();
    return found;
}

const struct command hunt_command = {
    .name = "hunt",
    .operands = "JAVA_ARGS",
    .summary = "Search for a run that fails, shrink it, record it and tell why it failed",
    .example = "reprise hunt -cp classes Main",
    .style = OPERANDS_JAVA_ARGS,
    .flags = FLAG(name) | FLAG(junit) | FLAG(jcstress) | FLAG(model) | FLAG(rerun) | FLAG(start_at) | FLAG(suite) |
             FLAG(build) | FLAG(include) | FLAG(exclude) | FLAG(tags) | FLAG(known) | FLAG(junit_xml) | FLAG(part) |
             FLAG(passing) | FLAG(trials) | FLAG(hunt_time) | FLAG(hunt_jobs) | FLAG(hunt_seed) | FLAG(fail_on) |
             FLAG(fail_on_throw) | FLAG(fail_on_race) | FLAG(max_ticks) | FLAG(without) | FLAG(short_timeout) |
             FLAG(boot_seed) | FLAG(gc) | FLAG(heap) | FLAG(slurm) | FLAG(sbatch) | FLAG(ship) | FLAG(sweep_listen) |
             FLAG(json) | FLAG(store) | FLAG(system) | FLAG(faults),
    .run = hunt,
};
