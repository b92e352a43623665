/* reprise oom: why memory ran out, or what is growing. */
#include "analysis/oom/diagnosis.h"
#include "analysis/oom/dump_growth.h"
#include "analysis/oom/investigation.h"
#include "analysis/oom/own_code.h"
#include "cli/command.h"
#include "cli/heap/diagnosis_text.h"
#include "cli/heap/dumps.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "replay/worlds/simulated/class_host.h"

static void show(const struct invocation *invocation, json_t *report)
{
    (invocation->flags[FLAG_json] ? output_json : diagnosis_text)(report);
}

static int investigate(struct replaying *replaying, struct replayer *replayer)
{
    const struct invocation *invocation = replaying->invocation;
    struct more_heap *trial = replaying->context;
    trial->source = replaying->source;
    json_t *report;
    replaying_check(replayer,
                    investigation_run(replayer, invocation->flags[FLAG_at] ? &replaying->at : NULL, trial, &report));
    if (!report) {
        replaying_reach(replayer, &replaying->at);
        fail("the recording ends before its machine has run, so it has no heap");
    }
    show(invocation, report);
    return 0;
}

static int explain_dump(const struct invocation *invocation)
{

    struct heap_graph graph;
    dumps_read(invocation->operands[0], &graph);
    json_t *report = dumps_mark(&graph, diagnosis_of_dump(&graph));
    if (graph.dump.cut_offset)
        json_object_set_new(report, "verdict", json_string("undecided"));
    show(invocation, report);
    graph_free(&graph);
    return 0;
}

static int compare_dumps(const struct invocation *invocation)
{
    struct heap_graph graph;
    uint64_t millis = dumps_read_earlier(invocation->flags[FLAG_earlier_dump], &graph);
    struct history history = dump_growth_begin(&graph);
    graph_free(&graph);
    dumps_read_later(invocation->operands[0], &graph, millis);
    (invocation->flags[FLAG_json] ? output_json : diagnosis_text_of_growth)(dump_growth_report(&history, &graph));
    graph_free(&graph);
    return 0;
}

static int oom(const struct invocation *invocation)
{
    own_code_choose(invocation->flags[FLAG_own]);
    if (dumps_is_source(invocation, FLAG(at) | FLAG(trial_heap) | FLAG(trial_ticks)))
        return invocation->flags[FLAG_earlier_dump] ? compare_dumps(invocation) : explain_dump(invocation);
    if (invocation->flags[FLAG_earlier_dump])
        fail("--diff compares two dumps; a recording has its own history, and is ranked by growth without it");
    struct more_heap trial = {.most_heap_bytes = flag_size(invocation, FLAG_trial_heap, TRIAL_DEFAULT),
                              .most_ticks = flag_number(invocation, FLAG_trial_ticks, TRIAL_DEFAULT)};
    const struct recording *recording = operand_recording(invocation, 0);
    struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
    uint64_t failure_tick = investigation_read_log(&chunks.source);
    if (failure_tick && trial.most_heap_bytes) {
        char *jdk_home = jdk_search_like(jdk_of_launch(recording->launch->arguments, recording->launch->n_arguments));
        trial.host = class_host_create(&chunks.source, failure_tick, jdk_home);
        free(jdk_home);
    }
    return replaying_start(&(struct replaying){.invocation = invocation,
                                               .body = investigate,
                                               .context = &trial,
                                               .observers = investigation_observers(),
                                               .remembers = true});
}

const struct command oom_command = {
    .name = "oom",
    .operands = "SOURCE",
    .summary = "Explain an OutOfMemoryError, or say what is growing, from a recording or an HPROF file",
    .example = "reprise oom last",
    .style = OPERANDS_PLAIN,
    .flags =
        FLAG(at) | FLAG(trial_heap) | FLAG(trial_ticks) | FLAG(earlier_dump) | FLAG(own) | FLAG(json) | FLAG(store),
    .run = oom,
};
