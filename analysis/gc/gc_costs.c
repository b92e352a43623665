/* Listens to pauses, and sums them up. */
#include "analysis/gc/gc_costs.h"

#include "analysis/gc/pause_statistics.h"
#include "base/buffer_items.h"
#include "base/host_clock.h"
#include "vm/gc/statistics.h"

#include <sys/param.h>
#include <time.h>

static const double second_nanos = 1e9;

static struct host_times times_since(struct host_times start)
{
    return (struct host_times){host_clock_seconds(CLOCK_MONOTONIC) - start.wall,
                               host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - start.cpu};
}

static void collecting(struct observer *observer)
{
    ((struct gc_costs *)observer)->pause_start = times_since((struct host_times){0});
}

static void collected(struct observer *observer, const struct gc_event *event)
{
    struct gc_costs *costs = (struct gc_costs *)observer;
    struct host_times taken = times_since(costs->pause_start);
    costs->in_pauses.wall += taken.wall;
    costs->in_pauses.cpu += taken.cpu;
    costs->longest_pause_seconds = MAX(costs->longest_pause_seconds, taken.wall);
    BUFFER_PUSH(&costs->wall_pauses, struct pause_span, {0, (uint64_t)(taken.wall * second_nanos)});
    BUFFER_PUSH(&costs->cpu_pauses, struct pause_span, {0, (uint64_t)(taken.cpu * second_nanos)});
    costs->promoted_bytes += event->promoted_bytes;
    costs->full_collections += event->scope == GC_FULL;
    costs->peak_capacity_bytes =
        MAX(costs->peak_capacity_bytes, MAX(event->capacity_before_bytes, event->capacity_bytes));
    BUFFER_PUSH(&costs->pauses, struct pause_span,
                {heap_modelled_time() - event->modelled_nanos, event->modelled_nanos});
}

struct gc_costs gc_costs_observer(void)
{
    return (struct gc_costs){.observer = {.collecting = collecting, .collected = collected, .keeps_no_metadata = true}};
}

void gc_costs_begin(struct gc_costs *costs)
{
    costs->run_start = times_since((struct host_times){0});
}

/* Pairs of a window in seconds and its utilisation, for 0.1, 0.2, 0.5, 1, 2, 5 ms and so on. */
static json_t *utilisation_curve(const struct pause_span *pauses, size_t count, uint64_t total)
{
    static const uint64_t steps[] = {1, 2, 5};
    json_t *curve = json_array();
    for (uint64_t decade = 100 * 1000; decade <= total && decade < UINT64_MAX / 10; decade *= 10)
        for (size_t i = 0; i < 3 && decade * steps[i] <= total; i++)
            json_array_append_new(curve, json_pack("[ff]", decade * steps[i] / second_nanos,
                                                   pause_minimum_utilisation(pauses, count, total, decade * steps[i])));
    return curve;
}

/* Pairs of a percentage and a pause in seconds. */
static json_t *pause_distribution(struct pause_span *pauses, size_t count)
{
    static const unsigned percents[] = {0, 10, 25, 50, 75, 90, 95, 99, 100};
    json_t *curve = json_array();
    pause_sort(pauses, count);
    for (size_t i = 0; count && i < sizeof percents / sizeof *percents; i++)
        json_array_append_new(
            curve, json_pack("[if]", percents[i], pause_percentile(pauses, count, percents[i]) / second_nanos));
    return curve;
}

json_t *gc_costs_end(struct gc_costs *costs)
{
    struct host_times run = times_since(costs->run_start);
    struct heap_statistics heap = heap_statistics();
    struct pause_span *pauses = BUFFER_ITEMS(&costs->pauses, struct pause_span);
    size_t count = BUFFER_COUNT(&costs->pauses, struct pause_span);

    json_t *figures = json_object();
#define COUNTER(name, value) json_object_set_new(figures, name, json_integer(value))
#define SECONDS(name, value) json_object_set_new(figures, name, json_real(value))
    COUNTER("heap_bytes", heap.limit_bytes);
    COUNTER("peak_heap_bytes", MAX(costs->peak_capacity_bytes, (uint64_t)heap.heap.committed));
    COUNTER("held_bytes", heap.held_bytes);
    COUNTER("collections", heap.collections);
    COUNTER("full_collections", costs->full_collections);
    COUNTER("allocated_bytes", heap.allocated_bytes);
    COUNTER("copied_bytes", heap.copied_bytes);
    COUNTER("marked_bytes", heap.marked_bytes);
    COUNTER("promoted_bytes", costs->promoted_bytes);
    COUNTER("modelled_cost", heap_modelled_time() + heap.concurrent_nanos);
    COUNTER("modelled_gc_cost", heap.modelled_nanos + heap.concurrent_nanos);
    COUNTER("modelled_max_pause", heap.longest_modelled_nanos);
    SECONDS("seconds", run.wall);
    SECONDS("cpu_seconds", run.cpu);
    SECONDS("gc_seconds", costs->in_pauses.wall);
    SECONDS("gc_cpu_seconds", costs->in_pauses.cpu);
    SECONDS("max_pause_seconds", costs->longest_pause_seconds);
#undef COUNTER
#undef SECONDS
    json_object_set_new(figures, "modelled_utilisation", utilisation_curve(pauses, count, heap_modelled_time()));
    json_object_set_new(figures, "modelled_pauses", pause_distribution(pauses, count));
    json_object_set_new(figures, "pauses",
                        pause_distribution(BUFFER_ITEMS(&costs->wall_pauses, struct pause_span), count));
    json_object_set_new(figures, "cpu_pauses",
                        pause_distribution(BUFFER_ITEMS(&costs->cpu_pauses, struct pause_span), count));
    buffer_free(&costs->pauses);
    buffer_free(&costs->wall_pauses);
    buffer_free(&costs->cpu_pauses);
    return figures;
}
