/* reprise stack: a thread dump at any instant of a recorded run, or from a heap dump. */
#include "analysis/heap/dump_threads.h"
#include "analysis/state/threads.h"
#include "cli/command.h"
#include "cli/heap/dumps.h"
#include "cli/heap/heap_text.h"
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

static int stack_of_dump(const struct invocation *invocation)
{
    struct heap_graph graph;
    dumps_read(invocation->operands[0], &graph);
    if (!graph.frames.length)
        say("%s has no stacks; old JVMs did not dump them", invocation->operands[0]);
    struct inspector inspector = {.graph = &graph};
    (invocation->flags[FLAG_json] ? output_json : heap_text_threads)(dumps_mark(&graph, dump_threads_json(&inspector)));
    inspector_free(&inspector);
    graph_free(&graph);
    return 0;
}

static int stack(const struct invocation *invocation)
{
    if (dumps_is_source(invocation, FLAG(at) | FLAG(gc) | FLAG(heap)))
        return stack_of_dump(invocation);
    return replaying_start(
        &(struct replaying){.invocation = invocation, .body = dump, .needed_from = REPLAYING_FROM_AT});
}

const struct command stack_command = {
    .name = "stack",
    .operands = "SOURCE",
    .summary = "Show every thread's stack and locks at an instant or in an HPROF file, as jstack does",
    .example = "reprise stack last --at 50%",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(at) | FLAG(gc) | FLAG(heap) | FLAG(json) | FLAG(store),
    .run = stack,
};
