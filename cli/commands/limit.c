/* reprise limit: what was alive when, and the least that collecting can cost. A sweep runs this for each recording. */
#include "analysis/gc/limit.h"

#include "base/buffer_items.h"
#include "cli/cluster/measuring.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cluster/report.h"
#include "vm/gc/flags.h"
#include "vm/launch/option_syntax.h"

/* A heap that doubles what is alive, whatever the recording's was. */
static char *const tracing_heap[] = {"-XX:Collector=markcompact", "-Xms16m",
                                     LARGEST_HEAP_OPTION,         "-XX:MinHeapFreeRatio=50",
                                     "-XX:MaxHeapFreeRatio=70",   "-XX:CollectEvery=0"};

static struct size_text size_at(const json_t *corner, size_t part)
{
    return output_size((uint64_t)json_integer_value(json_array_get(corner, part)));
}

static void print_limit(json_t *report)
{
    if (!report_has_outcome(report, "same")) {
        printable_print_lines(stdout, report_text(report, "cause"));
        putchar('\n');
        return;
    }
    printf("%s allocated, and at most %s alive. Escape analysis could remove up to %.0f%% of what is allocated.\n",
           output_size((uint64_t)report_number(report, "allocated_bytes")).text,
           output_size((uint64_t)report_number(report, "peak_live_bytes")).text,
           100 * report_number(report, "unstored_share"));
    printf("The best schedules of whole-heap collections, among %.0f instants:\n  %14s %6s %10s %15s\n",
           report_number(report, "points"), "AVERAGE IN USE", "GCS", "TRACED", "MODELLED GC ms");
    size_t index;
    const json_t *corner;
    json_array_foreach(json_object_get(report, "limit"), index, corner)
    {
        printf("  %14s %6.0f %10s %15.1f\n", size_at(corner, 0).text, json_number_value(json_array_get(corner, 2)),
               size_at(corner, 3).text, json_number_value(json_array_get(corner, 1)) / 1e6);
    }
}

static void print_points(const struct lifetimes *lifetimes, const struct tick_window *window)
{
    puts("tick,allocated_bytes,live_bytes,collection_nanos");
    for (const struct lifetime_point *each = lifetimes->points; each < lifetimes->points + lifetimes->point_count;
         each++)
        if (each->tick >= window->from && each->tick <= window->to)
            printf("%lu,%lu,%lu,%lu\n", each->tick, each->allocated_bytes, each->live_bytes, each->collection_nanos);
}

static int replay_and_report(struct replaying *replaying, struct replayer *replayer)
{
    const struct tick_window *window = replaying->context;
    lifetimes_trace();
    if (replaying->invocation->flags[FLAG_csv]) {
        replaying_run(replayer, REPLAY_TO_THE_END);
        struct lifetimes lifetimes = lifetimes_finish();
        print_points(&lifetimes, window);
        return 0;
    }
    enum replay_outcome outcome = replayer_run(replayer, REPLAY_TO_THE_END);
    json_t *report = measuring_outcome(replayer, outcome);
    if (outcome == REPLAY_SAME) {
        struct lifetimes lifetimes = lifetimes_finish();
        json_object_update_new(report, limit_json(&lifetimes, window->from, window->to));
    }
    return measuring_conclude(replaying, replayer, outcome, report, print_limit);
}

static int limit(const struct invocation *invocation)
{
    if (invocation->flags[FLAG_json] && invocation->flags[FLAG_csv])
        fail("give --json or --csv, not both");
    struct tick_window window = measuring_given_window(invocation);
    LOCAL_BUFFER(options);
    buffer_append(&options, tracing_heap, sizeof tracing_heap);
    for (size_t i = 0; i < invocation->gc_flag_count; i++) {
        if (!option_after(invocation->gc_flags[i], "-XX:Cost="))
            fail("the limit is the same for every heap, so of the GC flags it takes only -XX:Cost, and not %s",
                 invocation->gc_flags[i]);
        BUFFER_PUSH(&options, char *, invocation->gc_flags[i]);
    }
    struct invocation tracing = *invocation;
    tracing.gc_flags = BUFFER_ITEMS(&options, char *);
    tracing.gc_flag_count = BUFFER_COUNT(&options, char *);
    return replaying_start(&(struct replaying){.invocation = &tracing, .body = replay_and_report, .context = &window});
}

const struct command limit_command = {
    .name = "limit",
    .operands = "REC",
    .summary = "Find the best schedules of collections, from exact lifetimes",
    .example = "reprise limit last --window 30%",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(window) | FLAG(csv) | FLAG(json) | FLAG(store),
    .run = limit,
};
