/* reprise races: the data races of a recorded run. */
#include "analysis/races/report.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "replay/snapshots/seeking.h"
#include "vm/gc/flags.h"

static int search(struct replaying *replaying, struct replayer *replayer)
{
    replaying_check(replayer, seeking_rewind(replayer));
    race_report_begin_search(replaying->recording->summary->collections > 0);
    replaying_run(replayer, REPLAY_TO_THE_END);
    if (race_report_count()) {
        replaying_check(replayer, seeking_rewind(replayer));
        replaying_run(replayer, race_report_begin_stacks());
    }
    if (replaying->invocation->flags[FLAG_json])
        output_json(race_report_json());
    else
        race_report_print(stdout);
    return race_report_count() > 0;
}

static int races(const struct invocation *given)
{
    /* The detector needs objects to stay where they are. */
    static char *unmoving_heap[] = {"-XX:Collector=marksweep", "-Xms64m", "-Xmx28g"};
    struct invocation invocation = *given;
    if (operand_recording(given, 0)->summary->collections > 0) {
        invocation.gc_flags = unmoving_heap;
        invocation.gc_flag_count = sizeof unmoving_heap / sizeof *unmoving_heap;
    }
    struct observer *observer = race_report_observer(given->flags[FLAG_benign]);
    return replaying_start(&(struct replaying){.invocation = &invocation, .body = search, .observers = observer});
}

const struct command races_command = {
    .name = "races",
    .operands = "REC",
    .summary = "Find the data races of a recorded run",
    .example = "reprise races last",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(benign) | FLAG(json) | FLAG(store),
    .run = races,
};
