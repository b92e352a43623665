/* Turns rows into samples, and a fit into a file of options and a table. */
#include "cli/cluster/fitting.h"

#include "analysis/gc/cost_fit.h"
#include "base/buffer_items.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cluster/sweep/rows.h"

#include <math.h>

enum { ERROR_KINDS = 3 };

static const char *const error_names[ERROR_KINDS] = {"rank_correlation", "gc_error", "time_error"};

/* A sample's `recording` is the number of that one's first row. */
static void gather_samples(const json_t *rows, struct buffer *samples)
{
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count)
        for (size_t i = first; i < first + count; i++) {
            const json_t *row = json_array_get(rows, i), *work = json_object_get(row, "work");
            if (!report_has_outcome(row, "same") || !work)
                continue;
            const json_t *run = json_object_get(row, "fastest");
            struct cost_sample *sample = BUFFER_PUSH(
                samples, struct cost_sample,
                {first, .measured_nanos = report_number(run, "cpu_seconds") * 1e9,
                 .measured_gc_nanos =
                     (report_number(run, "gc_cpu_seconds") + report_number(run, "concurrent_cpu_seconds")) * 1e9});
            for (enum work_kind kind = 0; kind < WORK_KINDS; kind++) {
                sample->collector[kind] = report_number(json_object_get(work, "collector"), costs_name(kind));
                sample->program[kind] = report_number(json_object_get(work, "program"), costs_name(kind));
            }
        }
}

static json_t *test_on_each(const json_t *rows, const struct cost_sample *samples, size_t count)
{
    json_t *tests = json_array();
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && samples[end].recording == samples[first].recording)
            end++;
        struct prices others = cost_fit(samples, count, samples[first].recording);
        struct cost_errors errors = cost_fit_errors(samples + first, end - first, &others);
        const double figures[ERROR_KINDS] = {errors.rank_correlation, errors.gc_error, errors.time_error};
        json_t *test =
            json_pack("{ss sI}", "recording", report_text(json_array_get(rows, samples[first].recording), "recording"),
                      "configurations", (json_int_t)(end - first));
        for (size_t i = 0; i < ERROR_KINDS; i++)
            json_object_set_new(test, error_names[i], rows_real(figures[i]));
        json_array_append_new(tests, test);
    }
    return tests;
}

static json_t *median_of(const json_t *tests, const char *name)
{
    LOCAL_BUFFER(values);
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (json_is_number(json_object_get(json_array_get(tests, i), name)))
            BUFFER_PUSH(&values, double, report_number(json_array_get(tests, i), name));
    return rows_real(cost_fit_median(BUFFER_ITEMS(&values, double), BUFFER_COUNT(&values, double)));
}

/* It is an argument file too. */
static json_t *write_prices(const char *path, const struct prices *prices)
{
    json_t *named = json_object();
    LOCAL_BUFFER(text);
    FILE *stream = problem_require_memory(open_memstream((char **)&text.data, &text.length));
    fputs("# Nanoseconds for each unit of work. For `sweep --costs FILE`, and for `record @FILE`.\n", stream);
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++) {
        double nanos = fmin(prices->nanos[kind], costs_highest_price(kind));
        fprintf(stream, "-XX:Cost=%s:%.3f\n", costs_name(kind), nanos);
        json_object_set_new(named, costs_name(kind), rows_real(nanos));
    }
    fclose(stream);
    struct result_file file = result_file_open(path);
    result_file_fill(&file, buffer_span(&text));
    return named;
}

static void print_errors(const json_t *errors, const char *name)
{
    for (size_t i = 0; i < ERROR_KINDS; i++) {
        if (!json_is_number(json_object_get(errors, error_names[i])))
            printf(" %16s", "-");
        else if (i)
            printf(" %15.1f%%", 100 * report_number(errors, error_names[i]));
        else
            printf(" %16.2f", report_number(errors, error_names[i]));
    }
    fputs("  ", stdout);
    printable_print(stdout, name);
    putchar('\n');
}

void fitting_report(const struct invocation *invocation, const json_t *rows)
{
    LOCAL_BUFFER(gathered);
    gather_samples(rows, &gathered);
    const struct cost_sample *samples = BUFFER_ITEMS(&gathered, struct cost_sample);
    size_t count = BUFFER_COUNT(&gathered, struct cost_sample);
    if (rows_have_unlike_hardware(rows))
        fail("--fit needs times from one kind of processor, and this sweep ran on several");
    if (!count || samples[0].recording == samples[count - 1].recording)
        fail("--fit tests the model on each recording without it, so it needs a sweep in which at least two ran");
    struct prices prices = cost_fit(samples, count, SIZE_MAX);
    json_t *tests = test_on_each(rows, samples, count);
    json_t *report =
        json_pack("{so so}", "prices", write_prices(invocation->flags[FLAG_fit], &prices), "left_out", tests);
    for (size_t i = 0; i < ERROR_KINDS; i++)
        json_object_set_new(report, error_names[i], median_of(tests, error_names[i]));
    if (invocation->flags[FLAG_json]) {
        output_json(report);
        return;
    }
    printf("Each recording against a model that was fitted without it:\n %16s %16s %16s\n", "RANK CORRELATION",
           "ERROR OF GC TIME", "OF ALL CPU TIME");
    for (size_t i = 0; i < json_array_size(tests); i++)
        print_errors(json_array_get(tests, i), report_text(json_array_get(tests, i), "recording"));
    print_errors(report, "(the median)");
    say("the prices for all %zu configurations are in %s", count, invocation->flags[FLAG_fit]);
    json_decref(report);
}
