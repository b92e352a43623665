/* reprise replay: repeats a run, with its output and its exit status. */
#include "cli/command.h"
#include "cli/launching.h"
#include "cli/output.h"
#include "cli/replaying.h"

#include <inttypes.h>

static int repeat(struct replaying *replaying, struct replayer *replayer)
{
    const Summary *summary = replaying->recording->summary;
    replaying_run(replayer, REPLAY_TO_THE_END);
    if (summary->state == SUMMARY__STATE__complete)
        return launching_exit_status(summary->has_exit_status ? MACHINE_EXITED : MACHINE_FAILED);
    say("the recording is incomplete: it ends here, at tick %" PRIu64, summary->ticks);
    return 0;
}

static int replay(const struct invocation *invocation)
{
    return replaying_start(
        &(struct replaying){.invocation = invocation, .body = repeat, .prints = true, .may_skip_boot = true});
}

const struct command replay_command = {
    .name = "replay",
    .operands = "REC",
    .summary = "Repeat a recorded run, with its output",
    .example = "reprise replay last",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(store),
    .run = replay,
};
