/* The flags for each recording, and under them what they rest on. */
#include "cli/cluster/advice_text.h"

#include "base/printable.h"
#include "cluster/sweep/java_flags.h"
#include "cluster/sweep/recommendation.h"

#include <string.h>

static const double mebibyte = 1 << 20;
/* Less changes no advice. */
static const double notable_unstored_share = 0.1, notable_stall_share = 0.02;

static void print_line(const char *before, const char *text)
{
    fputs(before, stdout);
    printable_print(stdout, text);
    putchar('\n');
}

static void print_hotspot_runs(const json_t *rows, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        const json_t *hotspot = json_object_get(json_array_get(rows, i), "hotspot");
        if (!hotspot)
            continue;
        fputs("    on HotSpot, ", stdout);
        printable_print(stdout, report_text(hotspot, "flags"));
        if (!report_has_outcome(hotspot, "same")) {
            print_line(" failed: ", report_text(hotspot, "cause"));
            continue;
        }
        printf(": %.2f +-%.2f s of CPU time, %.2f s on the clock, %.0f pauses of up to %.1f ms\n",
               report_number(hotspot, "cpu_seconds"), report_number(hotspot, "cpu_seconds_margin"),
               report_number(hotspot, "seconds"), report_number(hotspot, "collections"),
               report_number(hotspot, "max_pause_seconds") * 1e3);
    }
}

static void print_basis(const json_t *row, const json_t *advice)
{
    const char *basis = report_text(advice, "basis");
    const json_t *tied = json_object_get(advice, "tied_with");
    if (strcmp(basis, "model") == 0)
        printf("    by the model and %.0f replay%s; %d would be needed to measure it\n", report_number(row, "runs"),
               report_number(row, "runs") == 1 ? "" : "s", TELLING_RUNS);
    else if (strcmp(basis, "replays") == 0)
        printf("    measured in %.0f replays\n", report_number(row, "runs"));
    else
        printf("    confirmed in %.0f runs on HotSpot\n", report_number(json_object_get(row, "hotspot"), "runs"));
    for (size_t i = 0; i < json_array_size(tied); i++)
        print_line("    a tie with ", json_string_value(json_array_get(tied, i)) ?: "");
}

static void print_differences_of_hotspot(const json_t *row)
{
    if (report_number(row, "unstored_share") >= notable_unstored_share)
        printf("    HotSpot's escape analysis may remove up to %.0f%% of the allocation; --confirm runs the program "
               "there\n",
               100 * report_number(row, "unstored_share"));
    if (strcmp(report_text(row, "collector"), "g1") == 0 &&
        report_number(row, "modelled_stall") > notable_stall_share * report_number(row, "modelled_cost"))
        printf("    the program waited %.0f ms for marking; HotSpot may make full collections instead, which --confirm "
               "shows\n",
               report_number(row, "modelled_stall") / 1e6);
}

static void print_advice(const json_t *row, const json_t *advice)
{
    bool is_for_java = *report_text(advice, "flags");
    print_line(": ", report_text(advice, is_for_java ? "flags" : "reprise_flags"));
    if (!is_for_java)
        printf("    only for reprise: no configuration that served is one of JDK %.0f\n", report_number(row, "jdk"));
    print_basis(row, advice);
    if (!report_number(row, "collections"))
        puts("    no collection fell into what was measured, so it shows nothing of pauses");
    if (is_for_java && report_number(row, "heap_bytes") < java_flags_safe_heap(row))
        printf("    its replays had %.0fm, which leaves HotSpot no margin; sweep a larger heap too\n",
               report_number(row, "heap_bytes") / mebibyte);
    if (is_for_java && !json_object_get(row, "hotspot"))
        print_differences_of_hotspot(row);
    const json_t *research = json_object_get(advice, "research");
    if (json_is_object(research)) {
        printf("    %.0f%% better%s, but only in reprise", 100 * report_number(research, "gain"),
               json_is_true(json_object_get(research, "measured")) ? "" : " by the model");
        print_line(": ", report_text(research, "flags"));
    }
}

static void print_refusal(const json_t *rows, size_t first, size_t count, const struct goal *goal)
{
    const json_t *nearest = recommendation_leader(rows, first, count, goal, BY_REPLAYS);
    bool has_failed_on_hotspot = false;
    for (size_t i = first; i < first + count; i++)
        has_failed_on_hotspot |= json_object_get(json_array_get(rows, i), "hotspot") != NULL;
    if (!nearest) {
        puts(has_failed_on_hotspot ? ": no configuration ran on HotSpot"
                                   : ": no collector served in any of these heaps");
        return;
    }
    json_t *flags = (java_flags_exist(nearest) ? java_flags_of : java_flags_for_reprise)(nearest);
    print_line(": no configuration keeps the bounds; in replays the nearest is ", json_string_value(flags) ?: "");
    json_decref(flags);
    if (java_flags_exist(nearest) && report_number(nearest, "heap_bytes") < java_flags_safe_heap(nearest))
        printf("    its replays had %.0fm, and the rest is a margin for HotSpot\n",
               report_number(nearest, "heap_bytes") / mebibyte);
}

void advice_text_print(const json_t *rows, const struct goal *goal)
{
    json_t *criterion = recommendation_criterion(goal);
    printf("For %s, by %s:\n", recommendation_goal_name(goal), json_string_value(criterion));
    json_decref(criterion);
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count) {
        const json_t *best = NULL;
        for (size_t i = first; i < first + count; i++)
            if (json_is_true(json_object_get(json_array_get(rows, i), "recommended")))
                best = json_array_get(rows, i);
        fputs("  ", stdout);
        printable_print(stdout, report_text(json_array_get(rows, first), "recording"));
        if (best)
            print_advice(best, json_object_get(best, "recommendation"));
        else if (recommendation_lacks_requests(rows, first, count, goal))
            puts(": it answered no request on a TCP connection, so it has no latency");
        else
            print_refusal(rows, first, count, goal);
        print_hotspot_runs(rows, first, count);
    }
}
