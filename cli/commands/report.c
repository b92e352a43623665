/* reprise report: the page of one recording or sweep as a file, with the answers that its views begin with. */
#include "cli/cluster/sweep_list.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/json_fields.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "cli/web/page.h"
#include "cli/web/question.h"
#include "store/sweeps.h"

#include <errno.h>
#include <string.h>

/* A command, and its flags in the page's order. */
struct stock_question {
    const char *command, *flags[2];
};

static const struct stock_question about_recording[] = {
    {"show", {0}}, {"activity", {0}},           {"stack", {0}},        {"classes", {0}},           {"races", {0}},
    {"oom", {0}},  {"profile", {"--top=2000"}}, {"heap", {"--histo"}}, {"heap", {"--dominators"}}, {0},
};
/* The heap at the end has often lost what filled it. */
static const struct stock_question about_error[] = {
    {"heap", {"--histo", "--at=oom"}}, {"heap", {"--dominators", "--at=oom"}}, {0}};
static const struct stock_question about_sweep[] = {{"results", {0}},
                                                    {"results", {"--curves"}},
                                                    {"results", {"--goal=throughput"}},
                                                    {"results", {"--goal=pause"}},
                                                    {"results", {"--goal=footprint"}},
                                                    {0}};

/* Returns {"result": ...} or {"error": ...}. */
static json_t *ask(const struct question_context *asking, const json_t *question)
{
    struct problem problem;
    struct child child;
    if (!question_start(asking, question, &child, &problem))
        fail("%s", problem.text);
    LOCAL_BUFFER(text);
    question_finish(&child, &text);
    json_t *answer = json_loadb((const char *)text.data, text.length, JSON_ALLOW_NUL, NULL);
    return answer ? answer : json_pack("{ss}", "error", "the command's output is not JSON");
}

/* Appends [question, answer]. The first must succeed; the page shows the failure of another in its view. */
static void add_answer(json_t *answers, const struct question_context *asking, const struct stock_question *stock,
                       const char *subject)
{
    json_t *question =
        json_pack("[s o s* s*]", stock->command, printable_json(subject), stock->flags[0], stock->flags[1]);
    json_t *answer = ask(asking, question);
    const char *error = json_string_value(json_object_get(answer, "error"));
    progress_end();
    if (error && !json_array_size(answers))
        fail("%s", error);
    if (error)
        say("warning: the report lacks what `%s` gives: %.*s", stock->command, (int)strcspn(error, "\n"), error);
    json_array_append_new(answers, json_pack("[oo]", question, answer));
}

static json_t *ask_all(const struct question_context *asking, const struct stock_question *questions,
                       const char *subject)
{
    size_t count = 0;
    while (questions[count].command)
        count++;
    json_t *answers = json_array();
    for (size_t i = 0; i < count; i++) {
        progress_show(i, count, "analyses");
        add_answer(answers, asking, &questions[i], subject);
    }
    return answers;
}

static bool has_run_out(const json_t *answers)
{
    EACH_ITEM(pair, answers)
    {
        const json_t *result = json_object_get(json_array_get(pair, 1), "result");
        if (json_is_true(json_object_get(result, "ran_out")) && strcmp(field_text(result, "area"), "stack") != 0)
            return true;
    }
    return false;
}

static json_t *gather_of_recording(const struct question_context *asking, const char *id)
{
    json_t *answers = ask_all(asking, about_recording, id);
    for (size_t i = 0; has_run_out(answers) && about_error[i].command; i++)
        add_answer(answers, asking, &about_error[i], id);
    return json_pack("{ss so}", "recording", id, "answers", answers);
}

static json_t *gather(const struct invocation *invocation)
{
    struct store *store = operand_store(invocation);
    const struct question_context asking = {.store = operand_store_path(invocation)};
    const char *reference = invocation->operands[0];
    struct problem no_recording, no_sweep;
    struct recording_key key;
    if (store_find(store, reference, &key, &no_recording))
        return gather_of_recording(&asking, recording_id_text(&key).text);
    Sweep *sweep = sweeps_find(store, reference, &no_sweep);
    if (!sweep)
        fail("%s; and %s", no_recording.text, no_sweep.text);
    json_t *settings =
        json_pack("{so so so*}", "sweep", printable_json(sweep->name), "answers",
                  ask_all(&asking, about_sweep, sweep->name), "progress", sweep_list_describe(invocation, sweep));
    sweep__free_unpacked(sweep, NULL);
    return settings;
}

static int report(const struct invocation *invocation)
{
    /* First, to fail before the long part. */
    struct result_file file = result_file_open(invocation->operands[1]);
    json_t *settings = gather(invocation);
    LOCAL_BUFFER(page);
    page_write(settings, &page);
    json_decref(settings);
    result_file_fill(&file, buffer_span(&page));
    return 0;
}

const struct command report_command = {
    .name = "report",
    .operands = "REC|SWEEP FILE",
    .summary = "Write the page of a recording or a sweep as one HTML file",
    .example = "reprise report last leak.html",
    .flags = FLAG(store),
    .run = report,
};
