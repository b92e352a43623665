/* reprise measure: one replay, and what its collector cost. A sweep runs this for each cell. */
#include "analysis/gc/gc_costs.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

#include <string.h>

enum { CAUSE_BYTES_LIMIT = 600 };

static json_t *describe(const struct replayer *replayer, enum replay_outcome outcome, struct gc_costs *costs)
{
    static const char *const words[] = {[REPLAY_SAME] = "same",
                                        [REPLAY_OUT_OF_MEMORY] = "out-of-memory",
                                        [REPLAY_DIVERGED] = "diverged",
                                        [REPLAY_FAILED] = "failed"};
    json_t *report = json_pack("{ss}", "outcome", words[outcome]);
    struct replay_progress progress = replayer_progress(replayer);
    if (outcome == REPLAY_OUT_OF_MEMORY) {
        double share = (double)machine_tick() / (replayer_recording(replayer)->summary->ticks + 1);
        json_object_set_new(report, "cause", json_sprintf("the heap ran out at %.0f%% of the run", 100 * share));
    } else if (outcome != REPLAY_SAME) {
        const char *message = replayer_message(replayer);
        json_object_set_new(report, "cause", printable_json_bytes(message, strnlen(message, CAUSE_BYTES_LIMIT)));
        return report;
    }
    json_object_set_new(report, "ticks", json_integer(outcome == REPLAY_SAME ? progress.ticks : machine_tick()));
    json_object_set_new(report, "digest",
                        printable_json_hex(outcome == REPLAY_SAME ? progress.digest : machine_digest()));
    json_object_set_new(report, "collector", json_string(heap_statistics().collector));
    if (heap_statistics().stands_in_for)
        json_object_set_new(report, "stands_in_for", json_string(heap_statistics().stands_in_for));
    json_object_update_new(report, gc_costs_end(costs));
    return report;
}

static void print_values(json_t *report)
{
    const char *name;
    json_t *value;
    json_object_foreach(report, name, value)
    {
        if (json_is_array(value))
            continue;
        printf("%-20s ", name);
        if (json_is_string(value))
            printable_print_lines(stdout, json_string_value(value));
        else
            json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
        putchar('\n');
    }
    json_decref(report);
}

static int replay_and_report(struct replaying *replaying, struct replayer *replayer)
{
    gc_costs_begin(replaying->context);
    enum replay_outcome outcome = replayer_run(replayer, REPLAY_TO_THE_END);
    json_t *report = describe(replayer, outcome, replaying->context);
    if (replaying->invocation->flags[FLAG_json]) {
        json_dumpf(report, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
        putchar('\n');
        json_decref(report);
    } else {
        print_values(report);
    }
    if (outcome == REPLAY_DIVERGED || outcome == REPLAY_FAILED)
        fail("%s", replayer_message(replayer));
    return outcome == REPLAY_SAME ? 0 : 1;
}

static int measure(const struct invocation *invocation)
{
    struct gc_costs costs = gc_costs_observer();
    return replaying_start(&(struct replaying){
        .invocation = invocation, .body = replay_and_report, .context = &costs, .observers = &costs.observer});
}

const struct command measure_command = {
    .name = "measure",
    .operands = "REC",
    .summary = "Repeat a recorded run, and say what its collector cost",
    .example = "reprise measure last --gc immix --heap 64m",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(json) | FLAG(store),
    .run = measure,
};
