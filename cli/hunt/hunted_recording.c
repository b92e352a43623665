/* Puts the recording's flags before the user's, which therefore win, and parses the whole again. */
#include "cli/hunt/hunted_recording.h"

#include "analysis/hunt/junit.h"
#include "analysis/hunt/stored_plan.h"
#include "cli/hunt/hunt_arguments.h"
#include "cli/hunt/hunt_options.h"
#include "cli/output.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* Changed code moves a plan's places, so a rerun goes on to search, for some times as long as the find took. */
enum { RERUN_FACTOR = 10, LEAST_RERUN_TRIALS = 300, RERUN_SECONDS = 10, SYSTEM_RERUN_SECONDS = 60 };

static struct kept_plan plan;
static bool has_plan;
static json_t *system_plan;

static void add_tests(struct word_list *words, const Launch *launch)
{
    for (size_t i = test_frameworks_first_test(launch->command, launch->n_command); i < launch->n_command; i++)
        word_list_insert(words, words->count, "--junit=%s", launch->command[i]);
}

/* The recording may be forged, so no other flag is taken from it. */
static void add_rules(struct word_list *words, const struct invocation *invocation, const json_t *rules)
{
    flag_set allowed = HUNT_RULE_FLAGS | (system_plan ? FLAG(system) | FLAG(faults) : 0);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *word = json_string_value(json_array_get(rules, i)) ?: "";
        char *spelling = problem_require_memory(strndup(word, strcspn(word, "=")));
        enum flag flag = flags_find(invocation->command, spelling);
        if (flag != FLAG_COUNT && allowed >> flag & 1 && !flag_info[flag].value == !strchr(word, '='))
            word_list_add(words, word);
        free(spelling);
    }
}

static void add_rerun(struct word_list *words, const struct invocation *invocation, const struct recording *recording)
{
    json_t *finding = json_loads(recording->summary->finding ?: "", 0, NULL);
    json_t *stored = json_object_get(finding, STORED_PLAN_FIELD);
    system_plan = json_object_get(finding, "node") ? json_incref(stored) : NULL;
    if (!system_plan && !(has_plan = stored_plan_read(stored, &plan)))
        fail("\"%s\" has no schedule to rerun; only a hunt's find does", recording->summary->name);
    add_rules(words, invocation, json_object_get(stored, "rules"));
    if (!system_plan)
        word_list_insert(words, words->count, "--from=%s", invocation->flags[FLAG_rerun]);
    word_list_insert(words, words->count, "--seed=%" PRIu64,
                     (uint64_t)json_integer_value(json_object_get(finding, "seed")) & INT64_MAX);
    if (!invocation->flags[FLAG_trials] && !invocation->flags[FLAG_hunt_time]) {
        uint32_t trials = (uint32_t)json_integer_value(json_object_get(finding, "trials"));
        word_list_insert(words, words->count, "--trials=%" PRIu64,
                         MAX((uint64_t)RERUN_FACTOR * trials, (uint64_t)LEAST_RERUN_TRIALS));
        word_list_insert(words, words->count, "--time=%d", system_plan ? SYSTEM_RERUN_SECONDS : RERUN_SECONDS);
    }
    json_decref(finding);
}

const struct invocation *hunted_recording_resolve(const struct invocation *invocation)
{
    static struct invocation resolved;
    static struct word_list words;
    const char *const *flags = invocation->flags;
    if ((!flags[FLAG_rerun] && !flags[FLAG_model]) || flags[FLAG_suite] || flags[FLAG_build])
        return invocation;
    if (flags[FLAG_rerun] && (flags[FLAG_model] || flags[FLAG_slurm]))
        fail("--rerun cannot go with %s", flags[FLAG_model] ? "--from" : "--slurm");
    struct recording recording = {0};
    hunt_load_recording(invocation, flags[FLAG_rerun] ?: flags[FLAG_model], &recording, &(struct recording_key){0});
    if (flags[FLAG_rerun])
        add_rerun(&words, invocation, &recording);
    if (!system_plan && !flags[FLAG_junit] && !hunt_given_program(invocation))
        add_tests(&words, recording.launch);
    recording_free(&recording);
    hunt_options_add_given(&words, invocation, ~(flag_set)0);
    word_list_add(&words, "--");
    for (size_t i = 0; i < invocation->operand_count; i++)
        word_list_add(&words, invocation->operands[i]);
    resolved.command = invocation->command;
    flags_parse(&resolved, (char **)words.items, words.count);
    return &resolved;
}

const struct kept_plan *hunted_recording_plan(void)
{
    return has_plan ? &plan : NULL;
}

const json_t *hunted_recording_system_plan(void)
{
    return system_plan;
}
