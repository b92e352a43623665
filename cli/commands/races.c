/* reprise races: the data races of a recorded run. */
#include "analysis/races/report.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "cli/stretches.h"
#include "replay/snapshots/seeking.h"
#include "vm/gc/flags.h"

static json_t *search_until(struct replaying *replaying, struct replayer *replayer, uint64_t end_tick)
{
    (void)replaying;
    replaying_check(replayer, seeking_rewind(replayer));
    race_report_begin_search();
    replaying_run(replayer, end_tick);
    if (race_report_count()) {
        replaying_check(replayer, seeking_rewind(replayer));
        replaying_run(replayer, race_report_begin_stacks());
    }
    return race_report_json();
}

/* Takes the races, and returns the exit status. */
static int print(const struct invocation *invocation, json_t *found)
{
    int status = json_array_size(found) > 0;
    if (invocation->flags[FLAG_json]) {
        output_json(found);
    } else {
        race_report_print(stdout, found);
        json_decref(found);
    }
    return status;
}

static int search(struct replaying *replaying, struct replayer *replayer)
{
    return print(replaying->invocation, search_until(replaying, replayer, REPLAY_TO_THE_END));
}

static int search_in_stretches(const struct invocation *invocation, struct observer *observer)
{
    json_t *answers = stretches_ask(invocation, (struct stretch_question){search_until, observer}),
           *found = json_array();
    for (size_t i = 0; i < json_array_size(answers); i++)
        race_report_merge(found, json_array_get(answers, i));
    say("note: the run was split into %zu stretches; a race between accesses in two of them is not seen",
        json_array_size(answers));
    json_decref(answers);
    return print(invocation, found);
}

static int races(const struct invocation *given)
{
    /* The detector needs objects to stay where they are. */
    static char *unmoving_heap[] = {"-XX:Collector=marksweep", "-Xms64m", LARGEST_HEAP_OPTION};
    struct invocation invocation = *given;
    if (operand_recording(given, 0)->summary->collections > 0) {
        invocation.gc_flags = unmoving_heap;
        invocation.gc_flag_count = sizeof unmoving_heap / sizeof *unmoving_heap;
    }
    struct observer *observer = race_report_observer(given->flags[FLAG_benign]);
    if (stretches_are_wanted(given))
        return search_in_stretches(&invocation, observer);
    return replaying_start(&(struct replaying){.invocation = &invocation, .body = search, .observers = observer});
}

const struct command races_command = {
    .name = "races",
    .operands = "REC",
    .summary = "Find the data races of a recorded run",
    .example = "reprise races last",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(benign) | FLAG(work_jobs) | FLAG(json) | FLAG(store),
    .run = races,
};
