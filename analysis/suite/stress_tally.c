/* An outcome is the last line that StressRunner.java prints, or else the trial's failure. To be recorded, that line is
 * made a failure, so it is shrunk and told like any other. */
#include "analysis/suite/stress_tally.h"

#include "analysis/hunt/trial_output.h"
#include "analysis/suite/forks.h"
#include "analysis/suite/runner.h"
#include "base/buffer_items.h"
#include "base/printable.h"
#include "vm/launch/option_syntax.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RECORDINGS = 32, CASE_NONE = -1, CASE_ERROR = -2 };

static const char line_start[] = "\noutcome (case ";

struct outcome {
    char *line;       /* or the failure's words */
    const char *text; /* within it */
    long grade;       /* the index of a case, or one of the two */
    uint64_t count;
    struct kept_plan lightest;
};

static struct {
    const json_t *cases;
    json_t *indices; /* by line */
    struct buffer outcomes;
    const char *wanted_line;
} tally;

static const char *field_of_case(long grade, const char *name)
{
    return json_string_value(json_object_get(json_array_get(tally.cases, (size_t)grade), name));
}

static const char *expect_of(const struct outcome *outcome)
{
    return outcome->grade == CASE_ERROR ? "error" : field_of_case(outcome->grade, "expect") ?: "forbidden";
}

static bool is_notable(const struct outcome *outcome)
{
    return strcmp(expect_of(outcome), "acceptable") != 0;
}

static struct outcome outcome_of(const struct trial *trial)
{
    const char *line = NULL;
    for (const char *next = trial_output(); (next = strstr(next, line_start));)
        line = ++next;
    struct outcome outcome = {.grade = CASE_ERROR};
    if (line && !verdict_is_failure(&trial->verdict)) {
        outcome.line = problem_require_memory(strndup(line, strcspn(line, "\n")));
        outcome.grade = strtol(line + strlen(line_start + 1), NULL, 10);
        outcome.text = option_after(strchrnul(outcome.line, ')'), "): ") ?: outcome.line;
    } else {
        outcome.text = outcome.line = problem_require_memory(strdup(
            verdict_is_failure(&trial->verdict) ? verdict_kind_name(trial->verdict.kind) : "exit without an outcome"));
    }
    return outcome;
}

static bool is_lighter(const struct plan *plan, const struct plan *than)
{
    unsigned stale = plan_variations(plan) & VARIATION(MEMORY), other = plan_variations(than) & VARIATION(MEMORY);
    return stale != other ? !stale : plan->choices.length < than->choices.length;
}

static void count_trial(const struct trial *trial)
{
    if (trial->verdict.kind != VERDICT_PASSED && !rerun_believes_failure(trial))
        return;
    struct outcome fresh = outcome_of(trial);
    const json_t *index = json_object_get(tally.indices, fresh.line);
    struct outcome *outcome;
    if (index) {
        outcome = &BUFFER_ITEMS(&tally.outcomes, struct outcome)[json_integer_value(index)];
        free(fresh.line);
    } else {
        json_object_set_new_nocheck(tally.indices, fresh.line,
                                    json_integer((json_int_t)BUFFER_COUNT(&tally.outcomes, struct outcome)));
        outcome = BUFFER_PUSH(&tally.outcomes, struct outcome, fresh);
    }
    if (is_notable(outcome) && (!outcome->count || is_lighter(&trial->plan, &outcome->lightest.plan)))
        rerun_keep(&outcome->lightest, &trial->plan);
    outcome->count++;
}

static bool is_wanted_line(const char *line, size_t length)
{
    return length == strlen(tally.wanted_line) && memcmp(line, tally.wanted_line, length) == 0;
}

/* Adds the recording's name, or else why there is none. */
static void record(json_t *row, const struct outcome *outcome, struct hunt_result *result, struct store *store)
{
    struct problem problem;
    struct recording recording = {0};
    tally.wanted_line = outcome->line;
    trial_rules.is_failing_line = is_wanted_line;
    if (hunt_adopt(result, &outcome->lightest, &problem) && hunt_record(result, NULL, &problem) &&
        store_load(store, &result->key, &recording, &problem))
        json_object_set_new(row, "recording", printable_json(recording.summary->name));
    else
        json_object_set_new(row, "unrecorded", printable_json(problem.text));
    recording_free(&recording);
}

static json_t *row_of(const char *outcome, uint64_t count, const char *expect, const char *description)
{
    return json_pack("{so sI ss so sn sn}", "outcome", printable_json(outcome), "count", (json_int_t)count, "expect",
                     expect, "description", printable_json(description), "recording", "unrecorded");
}

static int compare_outcomes(const void *a, const void *b)
{
    return strverscmp(((const struct outcome *)a)->text, ((const struct outcome *)b)->text);
}

static void add_unseen(json_t *rows)
{
    for (long grade = 0; (size_t)grade < json_array_size(tally.cases); grade++) {
        bool is_seen = false;
        BUFFER_EACH (const struct outcome, outcome, &tally.outcomes)
            is_seen |= outcome->grade == grade;
        if (!is_seen)
            json_array_append_new(rows, row_of(field_of_case(grade, "outcome"), 0, field_of_case(grade, "expect"),
                                               field_of_case(grade, "description")));
    }
}

static json_t *table_of(struct hunt_result *result, struct store *store)
{
    json_t *rows = json_array();
    size_t interesting = 0, wrong = 0;
    BUFFER_SORT(&tally.outcomes, struct outcome, compare_outcomes);
    BUFFER_EACH (const struct outcome, outcome, &tally.outcomes) {
        json_t *row = row_of(outcome->text, outcome->count, expect_of(outcome),
                             outcome->grade == CASE_NONE ? "No @Outcome fits it."
                                                         : field_of_case(outcome->grade, "description") ?: "");
        size_t *recorded = strcmp(expect_of(outcome), "interesting") == 0 ? &interesting : &wrong;
        if (is_notable(outcome) && ++*recorded > MOST_RECORDINGS)
            json_object_set_new(row, "unrecorded", json_sprintf("the test has %d recordings like it", MOST_RECORDINGS));
        else if (is_notable(outcome))
            record(row, outcome, result, store);
        json_array_append_new(rows, row);
    }
    add_unseen(rows);
    return rows;
}

void stress_tally_run(void *stress_job)
{
    static struct hunt_result result;
    static struct buffer command;
    struct stress_job *job = stress_job;
    struct hunt_options *options = &job->options;
    const char *name = json_string_value(json_object_get(job->listed, "test"));
    tally = (typeof(tally)){.cases = json_object_get(job->listed, "cases"), .indices = json_object()};
    buffer_append(&command, options->command, options->command_length * sizeof *options->command);
    BUFFER_PUSH(&command, const char *, name);
    options->command = BUFFER_ITEMS(&command, char *const);
    options->command_length++;
    options->stage.subject = name;
    options->stage.take_option = runner_link_ahead;
    options->show_progress = NULL;
    options->jobs = 1;
    options->tally = count_trial;
    runner_request("run", json_pack("[s]", name));
    struct problem problem;
    if (!store_reopen(options->store, &problem) || !hunt_search(options, &result, &problem)) {
        forks_tell(json_pack("{so}", "refusal", printable_json(problem.text)));
        return;
    }
    forks_tell(json_pack("{sI sI so}", "trials", (json_int_t)result.counts.trials, "unsupported",
                         (json_int_t)result.counts.unsupported, "outcomes", table_of(&result, options->store)));
}
