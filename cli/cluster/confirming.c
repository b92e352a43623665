/* Finds out how each recorded program was started, and starts it so again. */
#include "cli/cluster/confirming.h"

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "cluster/sweep/hotspot_run.h"
#include "cluster/sweep/rows.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For each subject. */
static struct hotspot_program *programs;

static int recorded_status(const struct invocation *invocation, const Experiment__Subject *subject)
{
    struct recording recording = {0};
    struct recording_key key;
    struct problem problem;
    struct store *store = operand_store(invocation);
    if (!store_find(store, cells_recording_id(subject).text, &key, &problem) ||
        !store_load(store, &key, &recording, &problem))
        fail("%s", problem.text);
    if (!recording.summary->has_exit_status || recording.summary->is_cut)
        fail("--confirm runs a program from its start to its end, and \"%s\" has only a part of a run", subject->name);
    int status = recording.summary->exit_status;
    recording_free(&recording);
    return status;
}

void confirming_prepare(const struct invocation *invocation, const Experiment *experiment, program_finder find)
{
    programs = problem_require_memory(calloc(experiment->n_subjects, sizeof *programs));
    int here = open(".", O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < experiment->n_subjects; i++) {
        int status = recorded_status(invocation, experiment->subjects[i]);
        struct word_list words = find(invocation, cells_recording_id(experiment->subjects[i]).text);
        char *java, *directory = getcwd(NULL, 0);
        if (!directory || asprintf(&java, "%s/bin/java", getenv("JAVA_HOME")) < 0 || fchdir(here) < 0)
            fail("cannot return to the working directory: %s", strerror(errno));
        programs[i] = (struct hotspot_program){java, directory, words.items, words.count, status};
        say("\"%s\" will run again several times, with its effects: %s in %s", experiment->subjects[i]->name, java,
            directory);
    }
    close(here);
}

static const json_t *row_of(const json_t *rows, uint64_t configuration)
{
    const json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(rows); i++)
        if ((uint64_t)report_number(json_array_get(rows, i), "configuration") == configuration)
            found = json_array_get(rows, i);
    return found;
}

bool confirming_run(struct result_table *results, struct cell_range range, struct problem *problem)
{
    json_t *rows = rows_of_ledger(results);
    bool goes_on = true;
    for (size_t i = range.first; goes_on && i < range.end; i++) {
        if (results->reports[i])
            continue;
        progress_show(i - range.first, range.end - range.first, "runs on HotSpot");
        struct cell cell = cells_at(results->experiment, i);
        json_t *report = hotspot_run(&programs[cell.subject_index], row_of(rows, cell.configuration),
                                     results->experiment->timeout_seconds, problem);
        goes_on = report && result_table_put(results, i, report, problem);
    }
    progress_end();
    json_decref(rows);
    return goes_on;
}
