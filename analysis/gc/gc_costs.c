/* Listens to pauses, and sums them up. */
#include "analysis/gc/gc_costs.h"

#include "analysis/gc/latency.h"
#include "base/buffer_items.h"
#include "base/host_clock.h"
#include "vm/gc/flags.h"
#include "vm/gc/services.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

static const double second_nanos = 1e9;

/* As the events have it, unless an option gives their number. */
enum { USUAL_THREADS = 2 };
enum { MODELLED, MEASURED, CLOCK_KINDS };

struct host_times {
    double wall, cpu;
};

/* All that only grows during a run. */
struct reading {
    uint64_t tick, program_nanos;
    struct heap_statistics heap;
    struct cost_totals totals;
    struct host_times times;
    double counts[PROCESSOR_COUNTER_COUNT];
};

static struct {
    struct observer observer;
    int counters[PROCESSOR_COUNTER_COUNT];
    bool is_listening;
    struct reading start;

    struct buffer pauses;                  /* a struct pause_span for each, in modelled nanoseconds */
    struct buffer wall_pauses, cpu_pauses; /* the same as measured, with only their lengths */
    uint64_t promoted_bytes, full_collections, peak_capacity_bytes, pause_work_nanos;
    uint64_t paused_nanos[CLOCK_KINDS], longest_nanos[CLOCK_KINDS];
    struct host_times pause_start, in_pauses;
    struct host_times supplying;
    double longest_pause_seconds;
    bool is_paused;
    double slice_start, concurrent_seconds; /* in CPU time; the first is 0 outside a slice */

    /* Since the last pause, and the sums over the ticks before it. */
    struct {
        uint64_t tick, allocated_bytes, used_bytes;
        double allocation_area;
    } stretch;
    double used_area, capacity_area;

    struct buffer requests, moments[CLOCK_KINDS];
} costs;

/* By clocks that stand still while the host supplies memory. */
static struct host_times times_since(struct host_times start)
{
    return (struct host_times){host_clock_seconds(CLOCK_MONOTONIC) - costs.supplying.wall - start.wall,
                               host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - costs.supplying.cpu - start.cpu};
}

/* A page's first touch is paid once in a process's life, and on a virtual machine it takes ten times longer in some
 * runs than in others. So it is made here, and timed apart. */
static void supplies(void *start, size_t bytes)
{
    struct host_times before = times_since((struct host_times){0});
    size_t into_page = (uintptr_t)start % PAGE_BYTES;
    madvise((char *)start - into_page, into_page + bytes, MADV_POPULATE_WRITE);
    struct host_times taken = times_since(before);
    costs.supplying.wall += taken.wall;
    costs.supplying.cpu += taken.cpu;
}

static void works_concurrently(bool is_working)
{
    if (costs.is_paused || is_working == (costs.slice_start > 0))
        return;
    double now = host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - costs.supplying.cpu;
    costs.concurrent_seconds += is_working ? 0 : now - costs.slice_start;
    costs.slice_start = is_working ? now : 0;
}

static void note_moment(void)
{
    for (size_t i = 0; costs.requests.length && i < CLOCK_KINDS; i++)
        BUFFER_PUSH(&costs.moments[i], struct run_moment,
                    {machine_tick(), costs.paused_nanos[i] + costs_so_far()->stalled_nanos, costs_woken_nanos()});
}

static void performed(struct observer *observer, const struct world_call *call)
{
    (void)observer;
    (void)call;
    const struct buffer *moments = &costs.moments[MODELLED];
    if (!costs.is_listening || !costs.requests.length)
        return;
    const struct run_moment *last = moments->length ? (struct run_moment *)(moments->data + moments->length) - 1 : NULL;
    if (!last || last->woken_nanos != costs_woken_nanos() ||
        last->stopped_nanos != costs.paused_nanos[MODELLED] + costs_so_far()->stalled_nanos)
        note_moment();
}

static void begin_stretch(uint64_t tick, const struct cost_totals *totals, uint64_t used_bytes)
{
    costs.stretch = (typeof(costs.stretch)){tick, totals->allocated_bytes, used_bytes, totals->allocation_area};
}

/* What a concurrent collector freed or copied meanwhile is taken to have been spread evenly. */
static void end_stretch(uint64_t used_bytes, uint64_t capacity_bytes)
{
    const struct cost_totals *totals = costs_so_far();
    double ticks = (double)(machine_tick() - costs.stretch.tick);
    double freed_before = (double)costs.stretch.allocated_bytes - (double)costs.stretch.used_bytes;
    double freed_now = (double)totals->allocated_bytes - (double)used_bytes;
    costs.used_area += totals->allocation_area - costs.stretch.allocation_area - (freed_before + freed_now) / 2 * ticks;
    costs.capacity_area += (double)capacity_bytes * ticks;
    costs.peak_capacity_bytes = MAX(costs.peak_capacity_bytes, capacity_bytes);
}

static void collecting(struct observer *observer)
{
    (void)observer;
    works_concurrently(false);
    costs.is_paused = true;
    costs.pause_start = times_since((struct host_times){0});
}

static void add_pause(const uint64_t nanos[CLOCK_KINDS])
{
    uint64_t start = costs_program_nanos() - costs.start.program_nanos + costs.paused_nanos[MODELLED];
    BUFFER_PUSH(&costs.pauses, struct pause_span, {start, nanos[MODELLED]});
    for (size_t i = 0; i < CLOCK_KINDS; i++) {
        costs.paused_nanos[i] += nanos[i];
        costs.longest_nanos[i] = MAX(costs.longest_nanos[i], nanos[i]);
    }
    note_moment();
}

static void collected(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    costs.is_paused = false;
    if (!costs.is_listening)
        return;
    struct host_times taken = times_since(costs.pause_start);
    costs.in_pauses.wall += taken.wall;
    costs.in_pauses.cpu += taken.cpu;
    costs.longest_pause_seconds = MAX(costs.longest_pause_seconds, taken.wall);
    BUFFER_PUSH(&costs.wall_pauses, struct pause_span, {0, (uint64_t)(taken.wall * second_nanos)});
    BUFFER_PUSH(&costs.cpu_pauses, struct pause_span, {0, (uint64_t)(taken.cpu * second_nanos)});
    costs.promoted_bytes += event->promoted_bytes;
    costs.full_collections += event->scope == GC_FULL;
    end_stretch(event->before_bytes, event->capacity_before_bytes);
    begin_stretch(machine_tick(), costs_so_far(), event->after_bytes);

    uint64_t shared = costs_so_far()->shared_nanos, alone = event->modelled_nanos - shared / USUAL_THREADS;
    uint64_t threads = gc_flags.threads ? MIN(gc_flags.threads, (uint64_t)WORKER_LIMIT) : USUAL_THREADS;
    costs.pause_work_nanos += alone + shared;
    /* The lesser leaves out the time for which the host ran other processes. */
    add_pause((uint64_t[]){alone + shared / threads, (uint64_t)(fmin(taken.wall, taken.cpu) * second_nanos)});
}

struct observer *gc_costs_observer(const int counters[PROCESSOR_COUNTER_COUNT])
{
    memcpy(costs.counters, counters, sizeof costs.counters);
    costs.observer = (struct observer){
        .collecting = collecting, .collected = collected, .performed = performed, .keeps_no_metadata = true};
    return &costs.observer;
}

static struct reading take_reading(bool has_machine)
{
    struct reading now = {.times = times_since((struct host_times){0})};
    for (unsigned i = 0; i < PROCESSOR_COUNTER_COUNT; i++)
        if (!processor_counter_read(costs.counters[i], &now.counts[i]))
            now.counts[i] = NAN;
    if (has_machine) {
        now.tick = machine_tick();
        now.program_nanos = costs_program_nanos();
        now.heap = heap_statistics();
        now.totals = *costs_so_far();
    }
    return now;
}

void gc_costs_begin(bool has_machine, struct buffer requests)
{
    costs.requests = requests;
    costs.is_listening = true;
    costs.start = take_reading(has_machine);
    begin_stretch(costs.start.tick, &costs.start.totals, (uint64_t)costs.start.heap.heap.used);
    gc_services.works_concurrently = works_concurrently;
    gc_services.supplies = supplies;
    gc_services.times_refills = true;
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

/* Pairs of a percentage and a length in seconds. */
static json_t *distribution_of(struct buffer *spans)
{
    static const unsigned percents[] = {0, 10, 25, 50, 75, 90, 95, 99, 100};
    struct pause_span *items = BUFFER_ITEMS(spans, struct pause_span);
    size_t count = BUFFER_COUNT(spans, struct pause_span);
    json_t *curve = json_array();
    pause_sort(items, count);
    for (size_t i = 0; count && i < sizeof percents / sizeof *percents; i++)
        json_array_append_new(
            curve, json_pack("[if]", percents[i], pause_percentile(items, count, percents[i]) / second_nanos));
    return curve;
}

#define COUNTER(name, value) json_object_set_new(figures, name, json_integer((json_int_t)(value)))
#define SECONDS(name, value) json_object_set_new(figures, name, json_real(value))

/* Returns the 99th percentile, in nanoseconds. */
static double add_latencies(json_t *figures, const char *name, const struct buffer *moments, double nanos_a_tick)
{
    LOCAL_BUFFER(latencies);
    size_t count = BUFFER_COUNT(&costs.requests, struct request_span);
    struct pause_span *items = (struct pause_span *)buffer_extend(&latencies, count * sizeof *items);
    latency_meter(BUFFER_ITEMS(&costs.requests, struct request_span), count, BUFFER_ITEMS(moments, struct run_moment),
                  BUFFER_COUNT(moments, struct run_moment), nanos_a_tick, items);
    json_object_set_new(figures, name, distribution_of(&latencies));
    return (double)pause_percentile(items, count, 99);
}

/* Leaves `work` as that of the window. */
static json_t *work_since(struct gc_work *work, const struct gc_work *start)
{
    json_t *figures = json_object();
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++)
        if ((work->counts[kind] -= start->counts[kind]))
            COUNTER(costs_name(kind), work->counts[kind]);
    return figures;
}

static struct gc_work collector_work(const struct cost_totals *totals)
{
    struct gc_work sum = totals->in_pauses;
    for (size_t i = 0; i < WORK_KINDS; i++)
        sum.counts[i] += totals->concurrent.counts[i];
    return sum;
}

static void add_counters(json_t *figures, const struct reading *end, double ticks)
{
    const struct heap_statistics *heap = &end->heap, *before = &costs.start.heap;
    COUNTER("heap_bytes", heap->limit_bytes);
    COUNTER("peak_heap_bytes", costs.peak_capacity_bytes);
    COUNTER("average_heap_bytes", costs.capacity_area / ticks);
    COUNTER("average_used_bytes", costs.used_area / ticks);
    COUNTER("held_bytes", heap->held_bytes);
    COUNTER("collections", heap->collections - before->collections);
    COUNTER("full_collections", costs.full_collections);
    COUNTER("allocated_bytes", heap->allocated_bytes - before->allocated_bytes);
    COUNTER("copied_bytes", heap->copied_bytes - before->copied_bytes);
    COUNTER("marked_bytes", heap->marked_bytes - before->marked_bytes);
    COUNTER("promoted_bytes", costs.promoted_bytes);
    COUNTER("requests", BUFFER_COUNT(&costs.requests, struct request_span));
}

static void add_modelled(json_t *figures, const struct reading *end, double ticks)
{
    struct gc_work collector = collector_work(&end->totals), before = collector_work(&costs.start.totals),
                   program = end->totals.program;
    json_t *work = json_pack("{so so}", "collector", work_since(&collector, &before), "program",
                             work_since(&program, &costs.start.totals.program));
    uint64_t tick_nanos = end->program_nanos - costs.start.program_nanos, program_nanos = costs_nanos_of(&program);
    uint64_t gc_nanos = costs.pause_work_nanos + end->heap.concurrent_nanos - costs.start.heap.concurrent_nanos;
    COUNTER("modelled_cost", program_nanos + gc_nanos);
    COUNTER("modelled_gc_cost", gc_nanos);
    COUNTER("modelled_max_pause", costs.longest_nanos[MODELLED]);
    COUNTER("modelled_stall", end->totals.stalled_nanos - costs.start.totals.stalled_nanos);
    if (costs.requests.length)
        COUNTER("modelled_latency",
                add_latencies(figures, "modelled_latencies", &costs.moments[MODELLED], (double)program_nanos / ticks));
    json_object_set_new(figures, "modelled_utilisation",
                        utilisation_curve(BUFFER_ITEMS(&costs.pauses, struct pause_span),
                                          BUFFER_COUNT(&costs.pauses, struct pause_span),
                                          tick_nanos + costs.paused_nanos[MODELLED]));
    json_object_set_new(figures, "modelled_pauses", distribution_of(&costs.pauses));
    json_object_set_new(figures, "work", work);
}

static void add_measured(json_t *figures, const struct reading *end, double ticks)
{
    double cpu_seconds = end->times.cpu - costs.start.times.cpu;
    SECONDS("seconds", end->times.wall - costs.start.times.wall);
    SECONDS("cpu_seconds", cpu_seconds);
    SECONDS("gc_seconds", costs.in_pauses.wall);
    SECONDS("gc_cpu_seconds", costs.in_pauses.cpu);
    SECONDS("concurrent_cpu_seconds", costs.concurrent_seconds);
    SECONDS("supply_cpu_seconds", costs.supplying.cpu);
    SECONDS("max_pause_seconds", costs.longest_pause_seconds);
    SECONDS("max_pause_cpu_seconds", (double)costs.longest_nanos[MEASURED] / second_nanos);
    double nanos_a_tick = (cpu_seconds - costs.in_pauses.cpu - costs.concurrent_seconds) * second_nanos / ticks;
    if (costs.requests.length)
        SECONDS("latency_seconds",
                add_latencies(figures, "latencies", &costs.moments[MEASURED], nanos_a_tick) / second_nanos);
    for (unsigned i = 0; i < PROCESSOR_COUNTER_COUNT; i++)
        if (isfinite(end->counts[i] - costs.start.counts[i]))
            COUNTER(processor_counter_name(i), end->counts[i] - costs.start.counts[i]);
    json_object_set_new(figures, "pauses", distribution_of(&costs.wall_pauses));
    json_object_set_new(figures, "cpu_pauses", distribution_of(&costs.cpu_pauses));
}

json_t *gc_costs_end(void)
{
    struct reading end = take_reading(true);
    double ticks = (double)MAX(end.tick - costs.start.tick, 1);
    end_stretch((uint64_t)end.heap.heap.used, (uint64_t)end.heap.heap.committed);
    note_moment();
    costs.is_listening = false;
    json_t *figures = json_object();
    add_counters(figures, &end, ticks);
    add_modelled(figures, &end, ticks);
    add_measured(figures, &end, ticks);
    struct buffer *all[] = {&costs.pauses,   &costs.wall_pauses,       &costs.cpu_pauses,
                            &costs.requests, &costs.moments[MODELLED], &costs.moments[MEASURED]};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        buffer_free(all[i]);
    return figures;
}
