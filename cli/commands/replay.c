/* reprise replay: repeats a run, with its output and its exit status. */
#include "cli/command.h"
#include "cli/debug/host_jdk.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "debugger/core/occurrences.h"
#include "debugger/core/recorded_classes.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/tracepoints.h"

#include <inttypes.h>

static void run_with_statements(struct replaying *replaying, struct replayer *replayer)
{
    struct problem problem;
    recorded_classes_begin(replaying->source);
    scratch_machine_begin(replayer, replaying->context);
    replaying_run(replayer, 0);
    if (!tracepoints_check(&problem))
        fail("%s", problem.text);
    replaying_check(replayer, tracepoints_run(replayer));
    while (tracepoints_next_unreached(&problem))
        say("%s", problem.text);
}

static int repeat(struct replaying *replaying, struct replayer *replayer)
{
    const Summary *summary = replaying->recording->summary;
    if (replaying->observers)
        run_with_statements(replaying, replayer);
    else
        replaying_run(replayer, REPLAY_TO_THE_END);
    if (summary->state == SUMMARY__STATE__complete)
        return launching_exit_status(summary->has_exit_status ? MACHINE_EXITED : MACHINE_FAILED);
    say("the recording is incomplete: it ends here, at tick %" PRIu64, summary->ticks);
    return 0;
}

static int replay(const struct invocation *invocation)
{
    struct replaying replaying = {.invocation = invocation, .body = repeat, .prints = true, .may_skip_boot = true};
    struct problem problem;
    for (const struct given_flag *each = invocation->given; each != invocation->given + invocation->given_count;
         each++) {
        if (each->flag != FLAG_log && each->flag != FLAG_trace)
            continue;
        if (!(each->flag == FLAG_log ? tracepoints_add_expression : tracepoints_add_trace)(each->value, &problem))
            fail("%s", problem.text);
        replaying.observers = occurrences_observer();
    }
    if (invocation->flags[FLAG_log])
        replaying.context = host_jdk_world(operand_recording(invocation, 0));
    return replaying_start(&replaying);
}

const struct command replay_command = {
    .name = "replay",
    .operands = "REC",
    .summary = "Repeat a recorded run, with its output",
    .example = "reprise replay last",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(log) | FLAG(trace) | FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(store),
    .run = replay,
};
