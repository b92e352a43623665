/* The table, and the files of the plots. */
#include "cli/cluster/sweep_output.h"

#include "cli/cluster/advice_text.h"
#include "cli/cluster/experiment.h"
#include "cli/cluster/fitting.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cluster/sweep/plots.h"
#include "cluster/sweep/recommendation.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const double mebibyte = 1 << 20;

void sweep_output_prepare(const struct invocation *invocation)
{
    const char *directory = invocation->flags[FLAG_plots];
    if (invocation->flags[FLAG_json] && invocation->flags[FLAG_csv])
        fail("give --json or --csv, not both");
    if (invocation->flags[FLAG_fit] && (invocation->flags[FLAG_csv] || invocation->flags[FLAG_curves]))
        fail("--fit prints the model's errors, as a table or with --json");
    if (invocation->flags[FLAG_fit]) {
        struct result_file file = result_file_open(invocation->flags[FLAG_fit]);
        result_file_close(&file, false);
    }
    if (!directory)
        return;
    char inside[PATH_MAX];
    snprintf(inside, sizeof inside, "%s/.", directory);
    if ((mkdir(directory, 0777) < 0 && errno != EEXIST) || access(inside, W_OK) < 0)
        fail("cannot write plots to %s: %s", directory, strerror(errno));
}

static void write_plots(const char *directory, const json_t *rows)
{
    for (size_t i = 0; plots_name(i); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.svg", directory, plots_name(i));
        LOCAL_BUFFER(drawing);
        FILE *stream = problem_require_memory(open_memstream((char **)&drawing.data, &drawing.length));
        plots_write(i, rows, stream);
        fclose(stream);
        struct result_file file = result_file_open(path);
        result_file_fill(&file, buffer_span(&drawing));
    }
}

/* Unless it is empty. */
static void print_part(const char *before, const char *text)
{
    fputs(*text ? before : "", stdout);
    printable_print(stdout, text);
}

/* The columns that not every recording or computer has. */
struct extras {
    bool hardware, latency, counters;
};

static void print_millis(const json_t *row, const char *name, const char *margin, int digits)
{
    char text[48];
    int length = snprintf(text, sizeof text, "%.*f", digits, report_number(row, name) * 1e3);
    if (json_is_number(json_object_get(row, margin)) && length < (int)sizeof text)
        snprintf(text + length, sizeof text - length, " +-%.*f", digits, report_number(row, margin) * 1e3);
    printf(" %12s", text);
}

static void print_figures(const json_t *row, struct extras extras)
{
    char ratio[16] = "-";
    if (json_is_number(json_object_get(row, "limit_ratio")))
        snprintf(ratio, sizeof ratio, "%.2fx", report_number(row, "limit_ratio"));
    printf(" %5.0f %9s %9s %6.1f%% %8.2f %7s", report_number(row, "collections"),
           output_size((uint64_t)report_number(row, "copied_bytes")).text,
           output_size((uint64_t)report_number(row, "marked_bytes")).text,
           100 * report_number(row, "modelled_gc_cost") / report_number(row, "modelled_cost"),
           report_number(row, "modelled_max_pause") / 1e6, ratio);
    print_millis(row, "cpu_seconds", "cpu_seconds_margin", 0);
    printf(" %8.1f %8.2f", (report_number(row, "gc_cpu_seconds") + report_number(row, "concurrent_cpu_seconds")) * 1e3,
           report_number(row, json_is_number(json_object_get(row, "max_pause_cpu_seconds")) ? "max_pause_cpu_seconds"
                                                                                            : "max_pause_seconds") *
               1e3);
    if (extras.latency)
        printf(" %8.2f", report_number(row, "latency_seconds") * 1e3);
    if (extras.counters)
        printf(" %9.3g %9.3g %9.3g", report_number(row, "instructions"), report_number(row, "cycles"),
               report_number(row, "cache_misses"));
}

static void print_row(const json_t *row, struct extras extras)
{
    char collector[16], factor[16] = "";
    snprintf(collector, sizeof collector, "%-11.11s", report_text(row, "collector"));
    if (report_number(row, "heap_factor"))
        snprintf(factor, sizeof factor, "%.3gx", report_number(row, "heap_factor"));
    print_part("  ", collector);
    printf(" %6s %6.0fm", factor, report_number(row, "heap_bytes") / mebibyte);
    if (report_has_outcome(row, "same")) {
        print_figures(row, extras);
    } else {
        char cause[200];
        const char *whole = report_text(row, "cause");
        snprintf(cause, sizeof cause, "%.*s", (int)strcspn(whole, "\n"), whole);
        print_part("  ", report_text(row, "outcome"));
        print_part(": ", cause);
    }
    print_part("  ", report_text(row, "policy"));
    print_part("  ", report_text(row, "flags"));
    print_part("  on ", extras.hardware ? report_text(row, "hardware") : "");
    putchar('\n');
}

static void print_table(const json_t *rows)
{
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count) {
        const json_t *head = json_array_get(rows, first);
        struct extras extras = {.hardware = rows_have_unlike_hardware(rows)};
        for (size_t i = first; i < first + count; i++) {
            extras.latency |= report_number(json_array_get(rows, i), "requests") > 0;
            extras.counters |= report_number(json_array_get(rows, i), "instructions") > 0;
        }
        printable_print(stdout, report_text(head, "recording"));
        if (report_number(head, "smallest_heap_bytes"))
            printf(", whose smallest heap is %.0fm", report_number(head, "smallest_heap_bytes") / mebibyte);
        printf("\n%54s %s %s\n", "", "------- modelled -------", "---------- measured ----------");
        printf("  %-11s %14s %5s %9s %9s %7s %8s %7s %12s %8s %8s%s%s\n", "COLLECTOR", "HEAP", "GCS", "COPIED",
               "MARKED", "IN GC", "PAUSE ms", "LIMIT", "CPU ms", "GC ms", "PAUSE ms", extras.latency ? "   99% ms" : "",
               extras.counters ? "    INSTRS    CYCLES    MISSES" : "");
        for (size_t i = first; i < first + count; i++)
            print_row(json_array_get(rows, i), extras);
        putchar('\n');
    }
}

void sweep_output_print(const struct invocation *invocation, const struct result_table *results)
{
    struct goal goal = experiment_goal(invocation, results->experiment);
    json_t *rows = rows_of_ledger(results);
    /* The best may be among those that are missing. */
    bool is_finished = result_table_is_finished(results);
    if (is_finished)
        recommendation_mark(rows, &goal);
    if (invocation->flags[FLAG_plots])
        write_plots(invocation->flags[FLAG_plots], rows);
    if (invocation->flags[FLAG_fit]) {
        fitting_report(invocation, rows);
    } else if (invocation->flags[FLAG_curves]) {
        output_json(plots_json(rows));
    } else if (invocation->flags[FLAG_json]) {
        struct output_array array = {0};
        for (size_t i = 0; i < json_array_size(rows); i++)
            output_array_add(&array, json_incref(json_array_get(rows, i)));
        output_array_end(&array);
    } else if (invocation->flags[FLAG_csv]) {
        rows_write_csv(rows, stdout);
    } else if (json_array_size(rows)) {
        print_table(rows);
        if (is_finished)
            advice_text_print(rows, &goal);
        else
            puts("The sweep is unfinished, so nothing is recommended.");
    }
    json_decref(rows);
}
