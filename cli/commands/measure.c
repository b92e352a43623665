/* reprise measure: one replay, and what its collector cost. A sweep runs this for each cell. */
#include "analysis/gc/gc_costs.h"
#include "analysis/gc/latency.h"
#include "cli/cluster/measuring.h"
#include "cli/command.h"
#include "cli/output.h"
#include "vm/gc/statistics.h"

_Static_assert((int)PROCESSOR_COUNTER_COUNT <= (int)SANDBOX_DESCRIPTOR_LIMIT, "the replay reads each counter");

static void print_values(json_t *report)
{
    const char *name;
    json_t *value;
    json_object_foreach(report, name, value)
    {
        if (json_is_array(value) || json_is_object(value))
            continue;
        printf("%-22s ", name);
        if (json_is_string(value))
            printable_print_lines(stdout, json_string_value(value));
        else
            json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
        putchar('\n');
    }
}

static bool has_heap(enum replay_outcome outcome)
{
    return outcome != REPLAY_DIVERGED && outcome != REPLAY_FAILED;
}

/* The run goes on after the window, since the heap has to last for all of it. */
static int replay_and_report(struct replaying *replaying, struct replayer *replayer)
{
    const struct tick_window *window = replaying->context;
    struct buffer requests = {0};
    /* Damage is for the replay to report. */
    latency_find_requests(replaying->source, window->from, window->to, &requests, &(struct problem){0});
    enum replay_outcome outcome = window->from ? replayer_run(replayer, window->from) : REPLAY_PAUSED;
    gc_costs_begin(window->from && has_heap(outcome), requests);
    if (outcome == REPLAY_PAUSED)
        outcome = replayer_run(replayer, window->to);
    json_t *figures = has_heap(outcome) ? gc_costs_end() : NULL;
    if (outcome == REPLAY_PAUSED)
        outcome = replayer_run(replayer, REPLAY_TO_THE_END);
    json_t *report = measuring_outcome(replayer, outcome);
    if (has_heap(outcome)) {
        json_object_set_new(report, "collector", json_string(heap_statistics().collector));
        if (heap_statistics().stands_in_for)
            json_object_set_new(report, "stands_in_for", json_string(heap_statistics().stands_in_for));
        json_object_update(report, figures);
    }
    json_decref(figures);
    return measuring_conclude(replaying, replayer, outcome, report, print_values);
}

static int measure(const struct invocation *invocation)
{
    struct tick_window window = measuring_given_window(invocation);
    struct replaying replaying = {.invocation = invocation, .body = replay_and_report, .context = &window};
    int counters[PROCESSOR_COUNTER_COUNT];
    for (unsigned i = 0; i < PROCESSOR_COUNTER_COUNT; i++)
        if ((counters[i] = processor_counter_open(i)) >= 0)
            replaying.sandbox.readable[replaying.sandbox.readable_count++] = counters[i];
    replaying.observers = gc_costs_observer(counters);
    return replaying_start(&replaying);
}

const struct command measure_command = {
    .name = "measure",
    .operands = "REC",
    .summary = "Repeat a recorded run, and say what its collector cost",
    .example = "reprise measure last --gc immix --heap 64m",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(window) | FLAG(json) | FLAG(store),
    .run = measure,
};
