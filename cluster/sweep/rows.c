/* Joins cells with their reports. */
#include "cluster/sweep/rows.h"

#include "analysis/gc/limit.h"
#include "base/buffer_items.h"
#include "base/printable.h"
#include "cluster/sweep/java_flags.h"

#include <math.h>
#include <string.h>

#define MEASURED(X) X(seconds) X(cpu_seconds) X(gc_seconds) X(gc_cpu_seconds) X(max_pause_seconds)
#define MEASURED_LATER(X)     \
    X(concurrent_cpu_seconds) \
    X(supply_cpu_seconds)     \
    X(max_pause_cpu_seconds) X(latency_seconds) X(instructions) X(cycles) X(cache_misses) X(page_faults)
#define NAME(name) #name,
#define NAME_AND_MARGIN(name) #name, (#name "_margin"),

static const char *const measured[] = {MEASURED(NAME) MEASURED_LATER(NAME)};

/* clang-format off */
static const char *const columns[] = {
    "recording", "recording_id", "collector", "policy", "flags", "heap_bytes", "heap_factor", "smallest_heap_bytes",
    "outcome", "cause", "ticks", "digest", "peak_heap_bytes", "held_bytes", "collections", "full_collections",
    "allocated_bytes", "copied_bytes", "marked_bytes", "promoted_bytes", "modelled_cost", "modelled_gc_cost",
    "modelled_max_pause", "runs", MEASURED(NAME_AND_MARGIN) "lower_bound_overhead", "recommended", "node", "hardware",
    "build", "recorded_flags", "jdk", "configuration", "average_heap_bytes", "average_used_bytes", "peak_live_bytes",
    "unstored_share", "limit_gc_cost", "limit_ratio", "requests", "modelled_latency", "modelled_stall",
    MEASURED_LATER(NAME_AND_MARGIN)
};
/* clang-format on */

const char *rows_column(size_t index)
{
    return index < sizeof columns / sizeof *columns ? columns[index] : NULL;
}

/* Student's t for 97.5%. Beyond the table, the first terms of its expansion around the normal distribution. */
static double t_quantile(size_t freedom)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228};
    double inverse = 1.0 / freedom;
    return freedom <= sizeof table / sizeof *table
               ? table[freedom - 1]
               : 1.95996 + inverse * (2.37227 + inverse * (2.8225 + inverse * 2.556));
}

struct estimate rows_estimate(const double *sample, size_t count)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += sample[i] / count;
    for (size_t i = 0; i < count; i++)
        squares += (sample[i] - mean) * (sample[i] - mean);
    return (struct estimate){mean, count > 1 ? t_quantile(count - 1) * sqrt(squares / (count - 1) / count) : NAN};
}

json_t *rows_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static bool are_alike(const json_t *a, const json_t *b)
{
    return a && b && strcmp(report_text(a, "hardware"), report_text(b, "hardware")) == 0 &&
           report_has_outcome(a, report_text(b, "outcome"));
}

/* Of the runs that are like the first. */
static void pool_times(json_t *row, json_t *const *runs, size_t count)
{
    LOCAL_BUFFER(sample);
    for (size_t i = 0; i < sizeof measured / sizeof *measured; i++) {
        sample.length = 0;
        for (size_t run = 0; run < count; run++)
            if (are_alike(runs[0], runs[run]))
                BUFFER_PUSH(&sample, double, report_number(runs[run], measured[i]));
        if (!json_object_get(runs[0], measured[i]))
            continue;
        struct estimate estimate = rows_estimate(BUFFER_ITEMS(&sample, double), BUFFER_COUNT(&sample, double));
        char margin[64];
        snprintf(margin, sizeof margin, "%s_margin", measured[i]);
        json_object_set_new(row, measured[i], rows_real(estimate.mean));
        json_object_set_new(row, margin, rows_real(estimate.margin));
    }
    json_object_set_new(row, "runs", json_integer(BUFFER_COUNT(&sample, double)));
}

/* Every run does the same work, so what else the computer did has added least to this one. */
static json_t *times_of_fastest(json_t *const *runs, size_t count)
{
    static const char *const names[] = {"cpu_seconds", "gc_cpu_seconds", "concurrent_cpu_seconds"};
    const json_t *fastest = runs[0];
    for (size_t run = 1; run < count; run++)
        if (are_alike(runs[0], runs[run]) && report_number(runs[run], names[0]) < report_number(fastest, names[0]))
            fastest = runs[run];
    json_t *times = json_object();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        json_object_set_new(times, names[i], rows_real(report_number(fastest, names[i])));
    return times;
}

#define SET(name, value) json_object_set_new(row, name, value)

static void add_limit(json_t *row, const json_t *search)
{
    static const char *const names[] = {"peak_live_bytes", "unstored_share", "limit"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (json_object_get(search, names[i]))
            json_object_set(row, names[i], json_object_get(search, names[i]));
    double least = limit_cost_at(json_object_get(search, "limit"), report_number(row, "average_used_bytes"));
    if (report_has_outcome(row, "same") && least >= 0) {
        SET("limit_gc_cost", rows_real(round(least)));
        SET("limit_ratio", rows_real(report_number(row, "modelled_gc_cost") / least));
    }
}

static void describe_cell(json_t *row, const struct result_table *results, const struct cell *cell)
{
    LOCAL_BUFFER(flags);
    for (size_t i = 0; i < cell->option_count; i++) {
        buffer_append(&flags, " ", i > 0);
        buffer_append(&flags, cell->options[i], strlen(cell->options[i]));
    }
    const json_t *search = cells_searches(results->experiment).end ? results->reports[cell->subject_index] : NULL;
    SET("recording", printable_json(cell->subject->name));
    SET("recording_id", json_string(cells_recording_id(cell->subject).text));
    SET("collector", printable_json(cell->collector));
    SET("policy", printable_json(cell->policy->code.len ? cell->policy->name : NULL));
    SET("flags", printable_json_bytes(flags.data, flags.length));
    SET("heap_factor", rows_real(cell_needs_search(cell) ? cell->heap->factor : NAN));
    SET("smallest_heap_bytes", report_has_outcome(search, "same") && cells_need_smallest_heap(results->experiment)
                                   ? json_integer(json_integer_value(json_object_get(search, "heap_bytes")))
                                   : json_null());
    SET("recommended", json_false());
    SET("build", printable_json_hex(results->experiment->build));
    SET("recorded_flags", printable_json(cell->subject->gc_flags ?: ""));
    SET("jdk", json_integer(cell->subject->jdk));
    SET("configuration", json_integer(cell->configuration));
    add_limit(row, search);
}

/* One failure stands for all its runs. */
static json_t *pool_hotspot(const json_t *row, json_t *const *runs, size_t count)
{
    size_t shown = 0;
    for (size_t i = 0; i < count; i++)
        shown = report_has_outcome(runs[i], "same") ? shown : i;
    json_t *pooled = json_copy(runs[shown]);
    json_object_del(pooled, "on_hotspot");
    json_object_set_new(pooled, "flags", java_flags_of(row));
    pool_times(pooled, runs + shown, count - shown);
    return pooled;
}

struct run {
    uint64_t configuration;
    size_t index;
    bool is_on_hotspot;
};

static int by_configuration(const void *a, const void *b)
{
    const struct run *first = a, *second = b;
    return LARGER_FIRST(second->configuration, first->configuration) ?: LARGER_FIRST(second->index, first->index);
}

static void add_configuration(json_t *rows, const struct result_table *results, const struct run *all, size_t count)
{
    LOCAL_BUFFER(replayed);
    LOCAL_BUFFER(confirmed);
    for (const struct run *each = all; each < all + count; each++)
        BUFFER_PUSH(each->is_on_hotspot ? &confirmed : &replayed, json_t *, results->reports[each->index]);
    struct cell cell = cells_at(results->experiment, all->index);
    json_t *const *runs = BUFFER_ITEMS(&replayed, json_t *);
    count = BUFFER_COUNT(&replayed, json_t *);
    for (size_t run = 0; run < count; run++) {
        size_t earlier = 0;
        while (earlier < run && !are_alike(runs[earlier], runs[run]))
            earlier++;
        if (earlier < run)
            continue;
        json_t *row = json_object();
        for (size_t i = 0; rows_column(i); i++)
            json_object_set_new(row, rows_column(i), json_null());
        json_object_update(row, runs[run]);
        /* These are one run's, and a row stands for all that are alike. */
        json_object_del(row, "pauses");
        json_object_del(row, "cpu_pauses");
        json_object_del(row, "latencies");
        describe_cell(row, results, &cell);
        pool_times(row, runs + run, count - run);
        if (report_has_outcome(row, "same"))
            SET("fastest", times_of_fastest(runs + run, count - run));
        if (confirmed.length && report_has_outcome(row, "same"))
            SET("hotspot", pool_hotspot(row, BUFFER_ITEMS(&confirmed, json_t *), BUFFER_COUNT(&confirmed, json_t *)));
        json_array_append_new(rows, row);
    }
}

size_t rows_count_of_recording(const json_t *rows, size_t first)
{
    const char *id = report_text(json_array_get(rows, first), "recording_id");
    size_t end = first;
    while (end < json_array_size(rows) && strcmp(report_text(json_array_get(rows, end), "recording_id"), id) == 0)
        end++;
    return end - first;
}

bool rows_have_unlike_hardware(const json_t *rows)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (strcmp(report_text(json_array_get(rows, i), "hardware"),
                   report_text(json_array_get(rows, 0), "hardware")) != 0)
            return true;
    return false;
}

/* Cai and others' method: no collector can be cheaper than the least time that any of them left outside its pauses. */
static void add_lower_bound_overheads(json_t *rows, size_t first, size_t count)
{
    json_t *least = json_object(); /* for each hardware */
    for (size_t i = first; i < first + count; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *hardware = report_text(row, "hardware");
        double outside = report_number(row, "cpu_seconds") - report_number(row, "gc_cpu_seconds");
        if (report_has_outcome(row, "same") &&
            (!json_object_get(least, hardware) || outside < report_number(least, hardware)))
            json_object_set_new(least, hardware, json_real(outside));
    }
    for (size_t i = first; i < first + count; i++) {
        json_t *row = json_array_get(rows, i);
        double base = report_number(least, report_text(row, "hardware"));
        if (report_has_outcome(row, "same") && base > 0)
            json_object_set_new(row, "lower_bound_overhead", rows_real(report_number(row, "cpu_seconds") / base));
    }
    json_decref(least);
}

json_t *rows_of_ledger(const struct result_table *results)
{
    json_t *rows = json_array();
    struct cell_range replays = cells_replays(results->experiment);
    LOCAL_BUFFER(sorted);
    for (size_t i = replays.first; i < replays.end; i++)
        if (results->reports[i]) {
            struct cell cell = cells_at(results->experiment, i);
            BUFFER_PUSH(&sorted, struct run, {cell.configuration, i, cell.is_on_hotspot});
        }
    BUFFER_SORT(&sorted, struct run, by_configuration);
    const struct run *runs = BUFFER_ITEMS(&sorted, struct run);
    for (size_t first = 0, end = 0, count = BUFFER_COUNT(&sorted, struct run); first < count; first = end) {
        while (end < count && runs[end].configuration == runs[first].configuration)
            end++;
        add_configuration(rows, results, runs + first, end - first);
    }
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count)
        add_lower_bound_overheads(rows, first, count);
    return rows;
}

/* A spreadsheet would take a text that starts like a formula for one, quoted or not. */
static void write_csv_text(const char *text, FILE *stream)
{
    LOCAL_BUFFER(field);
    bool is_quoted = strpbrk(text, "\",; ") != NULL;
    buffer_append(&field, "\"", is_quoted);
    buffer_append(&field, "'", *text && strchr("=+-@", *text));
    for (; *text; text++) {
        buffer_append(&field, "\"", *text == '"');
        buffer_append(&field, text, 1);
    }
    buffer_append(&field, "\"", is_quoted);
    buffer_append(&field, "", 1);
    printable_print(stream, (const char *)field.data);
}

void rows_write_csv(const json_t *rows, FILE *stream)
{
    for (size_t column = 0; rows_column(column); column++)
        fprintf(stream, "%s%s", column ? "," : "", rows_column(column));
    fputc('\n', stream);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (size_t column = 0; rows_column(column); column++) {
            const json_t *value = json_object_get(json_array_get(rows, i), rows_column(column));
            fputs(column ? "," : "", stream);
            if (json_is_string(value))
                write_csv_text(json_string_value(value), stream);
            else if (json_is_number(value) || json_is_boolean(value))
                json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        }
        fputc('\n', stream);
    }
}
