/* reprise stack: a thread dump at any instant of a recorded run. */
#include "analysis/state/threads.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "vm/inspect/thread_dump.h"

static int dump(struct replaying *replaying, struct replayer *replayer)
{
    replaying_reach(replayer, &replaying->at);
    if (!replayer_has_run(replayer))
        fail("the recording ends before its machine has run, so it has no threads");
    if (replaying->invocation->flags[FLAG_json]) {
        output_json(threads_json());
        return 0;
    }
    LOCAL_TEXT(text);
    thread_dump(&text);
    printable_print_lines(stdout, text_chars(&text));
    return 0;
}

static int stack(const struct invocation *invocation)
{
    return replaying_start(&(struct replaying){.invocation = invocation, .body = dump});
}

const struct command stack_command = {
    .name = "stack",
    .operands = "REC",
    .summary = "Show every thread's stack and locks at an instant, as jstack does",
    .example = "reprise stack last --at 50%",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(at) | FLAG(json) | FLAG(store),
    .run = stack,
};
