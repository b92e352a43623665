/* What each plot takes from the rows. Only configurations that served are drawn. */
#include "cluster/sweep/plots.h"

#include "analysis/gc/chart.h"

#include <string.h>

static const double mebibyte = 1 << 20;

struct plot {
    const char *name;
    struct chart chart;
    bool is_of_one_heap, is_measured, shows_limit;
    void (*draw)(struct chart *chart, const char *series, const json_t *row);
};

static void draw_cost(struct chart *chart, const char *series, const json_t *row)
{
    double total = report_number(row, "modelled_cost");
    chart_add_point(chart, series, report_number(row, "heap_bytes") / mebibyte,
                    total / (total - report_number(row, "modelled_gc_cost")), 0);
}

static void draw_overhead(struct chart *chart, const char *series, const json_t *row)
{
    double overhead = report_number(row, "lower_bound_overhead");
    chart_add_point(chart, series, report_number(row, "heap_bytes") / mebibyte, overhead,
                    overhead * report_number(row, "cpu_seconds_margin") / report_number(row, "cpu_seconds"));
}

static void draw_curve(struct chart *chart, const char *series, const json_t *pairs, double x_scale, double y_scale)
{
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        chart_add_point(chart, series, json_number_value(json_array_get(pair, 0)) * x_scale,
                        json_number_value(json_array_get(pair, 1)) * y_scale, 0);
    }
}

static void draw_pauses(struct chart *chart, const char *series, const json_t *row)
{
    draw_curve(chart, series, json_object_get(row, "modelled_pauses"), 1, 1000);
}

static void draw_utilisation(struct chart *chart, const char *series, const json_t *row)
{
    draw_curve(chart, series, json_object_get(row, "modelled_utilisation"), 1000, 1);
}

static void draw_distance(struct chart *chart, const char *series, const json_t *row)
{
    chart_add_point(chart, series, report_number(row, "average_used_bytes") / mebibyte,
                    report_number(row, "modelled_gc_cost") / 1e6, 0);
}

static const struct plot plots[] = {
    {"cost",
     {"Modelled cost against heap size", {"heap (MiB)", false}, .y = {"total / program alone", true}},
     .draw = draw_cost},
    {"pauses",
     {"Distribution of modelled pauses", {"percentile", false}, .y = {"pause (ms)", true}},
     .is_of_one_heap = true,
     .draw = draw_pauses},
    {"utilisation",
     {"Minimum mutator utilisation, modelled", {"window (ms)", true}, .y = {"share left to the program", false}},
     .is_of_one_heap = true,
     .draw = draw_utilisation},
    {"overhead",
     {"Lower-bound overhead in measured CPU time", {"heap (MiB)", false}, .y = {"total / least outside pauses", true}},
     .is_measured = true,
     .draw = draw_overhead},
    {"limit",
     {"Modelled GC time against the limit", {"average in use (MiB)", true}, .y = {"GC time (ms)", true}},
     .shows_limit = true,
     .draw = draw_distance},
};

const char *plots_name(size_t index)
{
    return index < sizeof plots / sizeof *plots ? plots[index].name : NULL;
}

/* The smallest of the heaps in which the most configurations served. Epsilon has no pauses to show. */
static double heap_to_compare(const json_t *rows, size_t first, size_t end)
{
    json_t *counts = json_object();
    double best = 0, best_count = 0;
    for (size_t i = first; i < end; i++) {
        const json_t *row = json_array_get(rows, i);
        if (!report_has_outcome(row, "same") || !report_number(row, "collections"))
            continue;
        char key[32];
        double heap = report_number(row, "heap_bytes");
        snprintf(key, sizeof key, "%a", heap);
        double count = report_number(counts, key) + 1;
        json_object_set_new(counts, key, json_real(count));
        if (count > best_count || (count == best_count && heap < best)) {
            best = heap;
            best_count = count;
        }
    }
    json_decref(counts);
    return best;
}

static void name_series(const json_t *row, bool with_hardware, struct buffer *name)
{
    const char *parts[] = {report_text(row, "collector"), report_text(row, "policy"), report_text(row, "flags"),
                           with_hardware ? report_text(row, "hardware") : ""};
    name->length = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        buffer_append(name, " ", i && *parts[i]);
        buffer_append(name, parts[i], strlen(parts[i]));
    }
    buffer_append(name, "", 1);
}

static struct chart chart_of(size_t index, const json_t *rows)
{
    const struct plot *plot = &plots[index];
    struct chart chart = plot->chart;
    bool with_hardware = plot->is_measured && rows_have_unlike_hardware(rows);
    LOCAL_BUFFER(series);
    /* So that a series has the same colour in every plot, whichever of them it has points in. */
    for (size_t i = 0; i < json_array_size(rows); i++) {
        name_series(json_array_get(rows, i), with_hardware, &series);
        chart_add_series(&chart, (const char *)series.data);
    }
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count) {
        double heap = plot->is_of_one_heap ? heap_to_compare(rows, first, first + count) : 0;
        char title[RECORDING_NAME_LIMIT + 40];
        int length = snprintf(title, sizeof title, "%.200s", report_text(json_array_get(rows, first), "recording"));
        if (heap)
            snprintf(title + length, sizeof title - length, " in %g MiB", heap / mebibyte);
        chart_add_panel(&chart, title);
        if (plot->shows_limit)
            draw_curve(&chart, "the limit", json_object_get(json_array_get(rows, first), "limit"), 1 / mebibyte, 1e-6);
        for (size_t i = first; i < first + count; i++) {
            const json_t *row = json_array_get(rows, i);
            name_series(row, with_hardware, &series);
            if (report_has_outcome(row, "same") && (!plot->is_of_one_heap || report_number(row, "heap_bytes") == heap))
                plot->draw(&chart, (const char *)series.data, row);
        }
    }
    return chart;
}

void plots_write(size_t index, const json_t *rows, FILE *stream)
{
    struct chart chart = chart_of(index, rows);
    chart_write(&chart, stream);
}

json_t *plots_json(const json_t *rows)
{
    json_t *all = json_object();
    for (size_t i = 0; plots_name(i); i++) {
        struct chart chart = chart_of(i, rows);
        json_object_set_new(all, plots_name(i), chart_take_json(&chart));
    }
    return all;
}
