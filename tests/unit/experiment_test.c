/* The arithmetic of sweeps: numbering cells, pooling runs, choosing a configuration, and the statistics of pauses. */
#include "analysis/gc/pause_statistics.h"
#include "cluster/sweep/recommendation.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TEST(pauses, utilisation_is_that_of_the_worst_window)
{
    enum { TOTAL = 200 };
    for (unsigned seed = 0, random = 1; seed < 300; seed++) {
        struct pause_span pauses[TOTAL];
        bool is_paused[TOTAL] = {0};
        size_t count = 0;
        for (uint64_t at = rand_r(&random) % 60, length; at + (length = 1 + rand_r(&random) % 20) <= TOTAL;
             at += length + rand_r(&random) % 40) {
            pauses[count++] = (struct pause_span){at, length};
            memset(is_paused + at, true, length);
        }
        size_t window = 1 + rand_r(&random) % TOTAL, least = window;
        for (size_t start = 0; start + window <= TOTAL; start++) {
            size_t free = 0;
            for (size_t i = start; i < start + window; i++)
                free += !is_paused[i];
            least = free < least ? free : least;
        }
        CU_ASSERT_DOUBLE_EQUAL(pause_minimum_utilisation(pauses, count, TOTAL, window), (double)least / window, 1e-12);
    }
}

TEST(pauses, percentiles_go_by_the_nearest_rank)
{
    struct pause_span pauses[] = {{0, 40}, {50, 15}, {70, 50}, {130, 35}, {170, 20}};
    pause_sort(pauses, 5);
    static const unsigned percents[] = {0, 20, 21, 50, 80, 81, 100}, expected[] = {15, 15, 20, 35, 40, 50, 50};
    for (size_t i = 0; i < sizeof percents / sizeof *percents; i++)
        CU_ASSERT_EQUAL(pause_percentile(pauses, 5, percents[i]), expected[i]);
}

TEST(rows, intervals_follow_students_t)
{
    struct estimate three = rows_estimate((double[]){1, 2, 3}, 3);
    CU_ASSERT_DOUBLE_EQUAL(three.mean, 2, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(three.margin, 4.303 / sqrt(3), 1e-3);
    CU_ASSERT(isnan(rows_estimate((double[]){1}, 1).margin));

    /* A sample of zeros and a single n has a standard error of 1, so its margin is t. */
    static const struct {
        size_t count;
        double t;
    } tabled[] = {{11, 2.228}, {12, 2.201}, {21, 2.086}, {121, 1.980}};
    for (size_t i = 0; i < sizeof tabled / sizeof *tabled; i++)
        CU_ASSERT_DOUBLE_EQUAL(rows_estimate((double[121]){tabled[i].count}, tabled[i].count).margin, tabled[i].t,
                               1e-3);
}

/* Two recordings, two collectors, two heaps of which one is relative, and a flag with three values. */
static Experiment sample_experiment(uint32_t repeat)
{
    static uint8_t bytes[64] = {1, 2, 3};
    static Experiment__Subject first = EXPERIMENT__SUBJECT__INIT, second = EXPERIMENT__SUBJECT__INIT;
    static Experiment__Heap fixed = EXPERIMENT__HEAP__INIT, relative = EXPERIMENT__HEAP__INIT;
    static Experiment__Setting setting = EXPERIMENT__SETTING__INIT;
    static Experiment__Policy policy = EXPERIMENT__POLICY__INIT;
    static void *subjects[] = {&first, &second}, *heaps[] = {&fixed, &relative}, *settings[] = {&setting},
                *policies[] = {&policy};
    static char *collectors[] = {"serial", "immix"}, *options[] = {"-Xmn1m", "-Xmn2m", "-Xmn3m"};
    first.id = (ProtobufCBinaryData){RECORDING_ID_BYTES, bytes};
    second.id = (ProtobufCBinaryData){RECORDING_ID_BYTES, bytes + 1};
    fixed.size_case = EXPERIMENT__HEAP__SIZE_BYTES;
    relative.size_case = EXPERIMENT__HEAP__SIZE_FACTOR;
    setting.options = options;
    setting.n_options = 3;
    policy.hash = (ProtobufCBinaryData){sizeof(struct blob_id), bytes};
    return (Experiment){.n_subjects = 2,
                        .subjects = (void *)subjects,
                        .n_collectors = 2,
                        .collectors = collectors,
                        .n_heaps = 2,
                        .heaps = (void *)heaps,
                        .n_settings = 1,
                        .settings = (void *)settings,
                        .n_policies = 1,
                        .policies = (void *)policies,
                        .repeat = repeat};
}

TEST(plan, any_number_of_parts_covers_each_cell_once)
{
    Experiment experiment = sample_experiment(3);
    CU_ASSERT(cells_check(&experiment, &(struct problem){0}));
    for (size_t count = 1; count < 40; count++) {
        struct blob_set seen = {0};
        for (size_t i = 0; i < 2 * count; i++) {
            struct cell_range part = cells_part(&experiment, i < count, i % count, count);
            CU_ASSERT(i < count || (part.end - part.first) % experiment.repeat == 0);
            for (size_t index = part.first; index < part.end; index++) {
                struct cell cell = cells_at(&experiment, index);
                CU_ASSERT(blob_set_add(&seen, &cell.id));
            }
        }
        CU_ASSERT_EQUAL(seen.count, 2 + 2 * 2 * 2 * 3 * 3);
        blob_set_free(&seen);
    }
}

TEST(plan, another_build_has_other_cells)
{
    Experiment experiment = sample_experiment(1), other = experiment;
    other.build++;
    struct cell cell = cells_at(&experiment, 5), of_other = cells_at(&other, 5);
    CU_ASSERT(memcmp(&cell.id, &of_other.id, sizeof cell.id) != 0);
}

TEST(rows, unlike_nodes_are_not_pooled)
{
    Experiment experiment = sample_experiment(4);
    json_t *reports[2 + 24 * 4] = {0};
    for (size_t run = 0; run < 4; run++)
        reports[2 + run] = json_pack("{ss ss sf sf}", "outcome", "same", "hardware", run == 1 ? "slow" : "fast",
                                     "cpu_seconds", run == 1 ? 100.0 : 2.0 + run, "gc_cpu_seconds", 1.0);
    json_t *rows = rows_of_ledger(&(struct result_table){.experiment = &experiment, .reports = reports});
    const json_t *fast = json_array_get(rows, 0), *slow = json_array_get(rows, 1);
    CU_ASSERT_EQUAL(json_array_size(rows), 2);
    CU_ASSERT_EQUAL(report_number(fast, "runs"), 3);
    CU_ASSERT_DOUBLE_EQUAL(report_number(fast, "cpu_seconds"), 11.0 / 3, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(report_number(fast, "lower_bound_overhead"), 11.0 / 8, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(report_number(slow, "lower_bound_overhead"), 100.0 / 99, 1e-9);
    CU_ASSERT(json_is_null(json_object_get(slow, "cpu_seconds_margin")));
    json_decref(rows);
    for (size_t run = 0; run < 4; run++)
        json_decref(reports[2 + run]);
}

/* A heap of so many megabytes, for a program that keeps one. Times are in milliseconds. */
static json_t *made_row(const char *collector, int heap, int cost, int pause)
{
    return json_pack("{ss ss si si si sf sf}", "collector", collector, "outcome", "same", "peak_live_bytes", 1 << 20,
                     "heap_bytes", heap << 20, "peak_heap_bytes", heap << 20, "modelled_cost", cost * 1e6,
                     "modelled_max_pause", pause * 1e6);
}

static json_t *measured(json_t *row, double millis, double margin)
{
    json_object_update_new(row, json_pack("{si sf sf}", "runs", TELLING_RUNS, "cpu_seconds", millis / 1e3,
                                          "cpu_seconds_margin", margin / 1e3));
    return row;
}

static const json_t *advice_in(const json_t *rows, size_t index)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        CU_ASSERT_EQUAL(json_is_true(json_object_get(json_array_get(rows, i), "recommended")), i == index);
    return json_object_get(json_array_get(rows, index), "recommendation");
}

TEST(advice, each_goal_has_its_own_winner)
{
    const struct goal goals[] = {{.kind = EXPERIMENT__GOAL__throughput},
                                 {.kind = EXPERIMENT__GOAL__pause},
                                 {.kind = EXPERIMENT__GOAL__footprint},
                                 {EXPERIMENT__GOAL__footprint, {[METRIC_PAUSE] = 0.0095}}};
    for (size_t i = 0; i < sizeof goals / sizeof *goals; i++) {
        json_t *rows =
            json_pack("[ooooooo]", made_row("serial", 64, 100, 9), made_row("g1", 64, 150, 2),
                      made_row("serial", 32, 109, 9), made_row("serial", 16, 111, 9), made_row("serial", 12, 120, 10),
                      made_row("serial", 4, 90, 1), made_row("epsilon", 16, 90, 0));
        recommendation_mark(rows, &goals[i]);
        CU_ASSERT_STRING_EQUAL(report_text(advice_in(rows, i), "basis"), "model");
        json_decref(rows);
    }
}

TEST(advice, measurements_overrule_the_model_unless_they_are_a_tie)
{
    const struct goal goal = {.kind = EXPERIMENT__GOAL__throughput};
    for (size_t is_clear = 0; is_clear < 2; is_clear++) {
        double margin = is_clear ? 1 : 15;
        json_t *rows = json_pack("[ooo]", measured(made_row("serial", 64, 100, 9), 210, margin),
                                 measured(made_row("parallel", 64, 105, 9), 200, margin),
                                 measured(made_row("immix", 64, 110, 9), 100, 1));
        LOCAL_BUFFER(wanted);
        recommendation_find_reruns(rows, 0, 3, &goal, &wanted);
        CU_ASSERT_EQUAL(wanted.length / sizeof(json_t *), is_clear ? 0 : 2);
        recommendation_mark(rows, &goal);
        const json_t *advice = advice_in(rows, is_clear), *research = json_object_get(advice, "research");
        CU_ASSERT_EQUAL(json_array_size(json_object_get(advice, "tied_with")), !is_clear);
        CU_ASSERT_STRING_EQUAL(report_text(research, "flags"), "-XX:Collector=immix -Xms64m -Xmx64m");
        CU_ASSERT_DOUBLE_EQUAL(report_number(research, "gain"), is_clear ? 0.5 : 110.0 / 210, 1e-9);
        json_decref(rows);
    }
}
