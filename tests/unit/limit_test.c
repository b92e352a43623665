/* The arithmetic behind advice: the best schedule, metered latency, and the fit of prices. */
#include "analysis/gc/limit.h"

#include "analysis/gc/cost_fit.h"
#include "analysis/gc/latency.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = 10 };

/* Tick by tick. Allocation comes in a lump at each point. */
static double cost_of_schedule(const struct lifetime_point *points, unsigned collects, double price)
{
    double nanos = 0, area = 0, used = (double)points[0].live_bytes;
    for (size_t i = 1; i < POINTS; i++) {
        for (uint64_t tick = points[i - 1].tick; tick < points[i].tick; tick++)
            area += used;
        used += (double)(points[i].allocated_bytes - points[i - 1].allocated_bytes);
        if (i < POINTS - 1 && collects >> i & 1) {
            used = (double)points[i].live_bytes;
            nanos += (double)points[i].collection_nanos;
        }
    }
    return nanos + price * area / (double)points[POINTS - 1].tick;
}

TEST(limit, no_schedule_is_better)
{
    for (unsigned seed = 0, random = 1; seed < 60; seed++) {
        struct lifetime_point points[POINTS] = {0};
        for (size_t i = 1; i < POINTS; i++) {
            const struct lifetime_point *last = &points[i - 1];
            uint64_t ticks = 1 + rand_r(&random) % 9, born = rand_r(&random) % 1000;
            uint64_t live = rand_r(&random) % (last->live_bytes + born + 1);
            points[i] = (struct lifetime_point){last->tick + ticks, last->allocated_bytes + born,
                                                last->allocation_area + (double)(last->allocated_bytes * ticks), live,
                                                .collection_nanos = 10 + live};
        }
        double price = 0.1 * (1 + rand_r(&random) % 100), least = INFINITY;
        for (unsigned collects = 0; collects < 1U << POINTS; collects += 2)
            least = fmin(least, cost_of_schedule(points, collects, price));
        struct schedule best = limit_best_schedule(points, POINTS, price);
        CU_ASSERT_DOUBLE_EQUAL((double)best.nanos + price * best.average_used_bytes, least, 1e-6);
        CU_ASSERT_EQUAL(best.nanos, 10 * best.collections + best.traced_bytes);
    }
}

TEST(limit, it_is_read_between_its_corners)
{
    json_t *curve = json_pack("[[ii][ii][ii]]", 10, 900, 20, 100, 60, 0);
    CU_ASSERT(isnan(limit_cost_at(curve, 9)));
    CU_ASSERT_DOUBLE_EQUAL(limit_cost_at(curve, 15), 500, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(limit_cost_at(curve, 99), 0, 1e-9);
    json_decref(curve);
}

/* A request of 10 ticks arrives each 100 ns, and one pause of 250 ns falls into the second. */
TEST(latency, a_pause_delays_those_that_arrive_in_it_and_idle_time_ends_the_queue)
{
    struct request_span requests[40];
    struct run_moment moments[2 * 40 + 1];
    size_t count = 0;
    for (uint64_t i = 0; i < 40; i++) {
        requests[i] = (struct request_span){1000000 + 10 * i, 1000000 + 10 * i + 9};
        if (!i)
            moments[count++] = (struct run_moment){0};
        moments[count++] = (struct run_moment){requests[i].first_tick, i > 1 ? 250 : 0, 2000000 + 100 * i};
        if (i == 1)
            moments[count++] = (struct run_moment){requests[i].first_tick + 5, 250, 2000000 + 100 * i};
    }
    struct pause_span latencies[40];
    latency_meter(requests, 40, moments, count, 1, latencies);
    static const uint64_t expected[40] = {9, 259, 169, 79};
    for (size_t i = 0; i < 40; i++)
        CU_ASSERT_EQUAL(latencies[i].length, expected[i] ?: 9);
}

TEST(latency, a_busy_server_works_its_queue_off_over_time)
{
    struct request_span requests[] = {{90, 99}, {200, 209}, {600, 609}, {990, 999}};
    struct run_moment moments[] = {{0}, {100, .stopped_nanos = 500}, {999, .stopped_nanos = 500}};
    struct pause_span latencies[4];
    latency_meter(requests, 4, moments, 3, 1, latencies);
    static const uint64_t expected[] = {9, 409, 209, 14};
    for (size_t i = 0; i < 4; i++)
        CU_ASSERT_EQUAL(latencies[i].length, expected[i]);
}

TEST(fit, it_finds_the_prices_that_made_the_times_and_leaves_a_recording_out)
{
    enum { RECORDINGS = 5, EACH = 20, COUNT = RECORDINGS * EACH };
    static struct cost_sample samples[COUNT];
    unsigned random = 1;
    for (size_t i = 0; i < COUNT; i++) {
        struct cost_sample *each = &samples[i];
        size_t recording = i / EACH;
        *each = (struct cost_sample){recording, .program[WORK_ticks] = 4e9};
        each->collector[WORK_copied_objects] = rand_r(&random) % 10000000;
        each->collector[WORK_holes] = rand_r(&random) % 10000000;
        each->program[WORK_refills] = rand_r(&random) % 1000000;
        each->measured_gc_nanos =
            (20 * each->collector[WORK_copied_objects] + 7 * each->collector[WORK_holes]) * (recording ? 1 : 2);
        each->measured_nanos = each->measured_gc_nanos + 300 * each->program[WORK_refills] + 1e9;
    }
    struct prices prices = cost_fit(samples, COUNT, 0);
    CU_ASSERT_DOUBLE_EQUAL(prices.nanos[WORK_copied_objects], 20, 0.2);
    CU_ASSERT_DOUBLE_EQUAL(prices.nanos[WORK_holes], 7, 0.2);
    CU_ASSERT_DOUBLE_EQUAL(prices.nanos[WORK_refills], 300, 3);
    CU_ASSERT_DOUBLE_EQUAL(prices.nanos[WORK_ticks], 0.25, 0.01);
    CU_ASSERT_EQUAL(prices.nanos[WORK_pauses], costs_usual_price(WORK_pauses));
    CU_ASSERT_DOUBLE_EQUAL(cost_fit_errors(samples, EACH, &prices).gc_error, 0.5, 0.01);
    CU_ASSERT_DOUBLE_EQUAL(cost_fit_errors(samples + EACH, EACH, &prices).rank_correlation, 1, 0.01);
    for (size_t i = 0; i < EACH; i++)
        samples[EACH + i].measured_nanos = 1e10 - samples[EACH + i].measured_nanos;
    CU_ASSERT_DOUBLE_EQUAL(cost_fit_errors(samples + EACH, EACH, &prices).rank_correlation, -1, 0.01);
}
