/* The bookkeeping around pauses, and the statistics that it yields. */
#include "vm/gc/pause.h"

#include "vm/gc/flags.h"
#include "vm/gc/history.h"
#include "vm/gc/log.h"
#include "vm/gc/metaspace.h"
#include "vm/gc/object_model.h"
#include "vm/gc/trace/verifier.h"
#include "vm/machine.h"

/* The cost model. Its weights are round figures near what the interpreter and the tracers take on one core. */
enum {
    NANOS_PER_PAUSE = 50000,
    NANOS_PER_COPIED_KILOBYTE = 1000,
    NANOS_PER_MARKED_KILOBYTE = 500,
    NANOS_PER_COMPACTED_KILOBYTE = 500,
    NANOS_PER_SWEPT_KILOBYTE = 10,
};

struct gc_event pause_event MACHINE_STATE;
struct pause_work pause_work MACHINE_STATE;

static struct heap_statistics totals MACHINE_STATE;
static struct {
    struct heap_statistics before;
    bool parallel;
    uint64_t used_after; /* by the last pause */
} pause MACHINE_STATE;

static uint64_t work_nanos(void)
{
    return (pause_work.copied_bytes * NANOS_PER_COPIED_KILOBYTE + pause_work.marked_bytes * NANOS_PER_MARKED_KILOBYTE +
            pause_work.compacted_bytes * NANOS_PER_COMPACTED_KILOBYTE +
            pause_work.swept_bytes * NANOS_PER_SWEPT_KILOBYTE) /
           1024;
}

uint64_t pause_nanos_so_far(void)
{
    return NANOS_PER_PAUSE + work_nanos() / (pause.parallel ? 2 : 1);
}

uint64_t pause_program_nanos(void)
{
    return machine_tick() * MODELLED_NANOS_PER_TICK;
}

uint64_t heap_modelled_time(void)
{
    return pause_program_nanos() + totals.modelled_nanos;
}

uint64_t pause_number(void)
{
    return totals.collections;
}

size_t pause_free_bytes(void)
{
    return gc_flags.max_heap - size_min(pause.used_after, gc_flags.max_heap);
}

void pause_is_parallel(void)
{
    pause.parallel = true;
}

struct heap_statistics heap_statistics(void)
{
    struct heap_statistics now = totals;
    struct heap_pool pools[HEAP_POOL_LIMIT];
    collector->describe(pools);
    pools[0].now.used -= (int64_t)(heap_buffer.limit - heap_buffer.top);
    for (uint32_t i = 0; i < now.pool_count; i++) {
        struct heap_pool *pool = &now.pools[i];
        pools[i].now.initial = pool->now.initial;
        pool->now = pools[i].now;
        if (pool->now.used >= pool->peak.used)
            pool->peak = pool->now;
        now.heap.used += pool->now.used;
        now.heap.committed += pool->now.committed;
        now.heap.max += pool->now.max;
    }
    now.allocated_bytes += (uint64_t)now.heap.used - size_min(pause.used_after, (size_t)now.heap.used);
    now.metaspace = metaspace_usage();
    now.unloaded_classes = model_unloaded_classes();
    return now;
}

void heap_reset_peak(uint32_t pool)
{
    totals.pools[pool].peak = (struct memory_usage){0};
}

void pause_create(void)
{
    totals.collector = collector->name;
    totals.limit_bytes = gc_flags_stated_limit;
    totals.heap.initial = (int64_t)gc_flags.initial_heap;
    totals.pool_count = collector->describe(totals.pools);
    for (struct heap_pool *pool = totals.pools; pool < totals.pools + totals.pool_count; pool++) {
        pool->now.initial = pool->now.committed;
        pool->after_collection = (struct memory_usage){.initial = pool->now.initial, .max = pool->now.max};
    }
    totals.manager_count = collector->managers[1] ? 2 : 1;
    for (uint32_t i = 0; i < totals.manager_count; i++) {
        bool is_young = i == 0 && collector->young.name;
        totals.managers[i] = (struct heap_manager){collector->managers[i], .pool_count = totals.pool_count - is_young};
    }
}

void pause_begin(enum gc_scope scope, const char *title, const char *cause, const char *reason)
{
    if (gc_flags.verify_before)
        verifier_check("before", cause);
    pause.before = heap_statistics();
    pause.parallel = false;
    pause_event = (struct gc_event){.scope = scope,
                                    .pause = title,
                                    .cause = cause,
                                    .reason = reason,
                                    .before_bytes = (uint64_t)pause.before.heap.used,
                                    .capacity_before_bytes = (uint64_t)pause.before.heap.committed};
    gc_log_pause_begin(&pause_event);
    for (struct observer *each = observers_first(); each; each = each->next)
        if (each->collecting)
            each->collecting(each);
}

void pause_begin_full(const struct collection_request *request)
{
    pause_begin(GC_FULL, "Full", request->cause, request->urge == URGE_ALLOCATION ? "no other scope" : "requested");
}

static void book_work(void)
{
    totals.copied_bytes += pause_work.copied_bytes;
    totals.marked_bytes += pause_work.marked_bytes;
    pause_work = (struct pause_work){0};
}

uint64_t pause_book_concurrent_work(void)
{
    uint64_t nanos = work_nanos();
    totals.concurrent_nanos += nanos;
    book_work();
    return nanos;
}

static void book_pause(const struct heap_statistics *after)
{
    struct heap_manager *manager = &totals.managers[pause_event.scope == GC_MINOR ? 0 : totals.manager_count - 1];
    manager->collections++;
    manager->modelled_nanos += pause_event.modelled_nanos;
    for (uint32_t i = 0; i < totals.pool_count; i++) {
        totals.pools[i].peak = pause.before.pools[i].peak;
        if (i < manager->pool_count)
            totals.pools[i].after_collection = after->pools[i].now;
    }
    totals.allocated_bytes = pause.before.allocated_bytes;
    totals.modelled_nanos += pause_event.modelled_nanos;
    totals.longest_modelled_nanos = size_max(totals.longest_modelled_nanos, pause_event.modelled_nanos);
    totals.held_bytes = size_max(totals.held_bytes, pause_event.held_bytes);
    if (pause_event.scope != GC_MINOR)
        totals.last_full_nanos = heap_modelled_time();
    pause.used_after = pause_event.after_bytes;
    book_work();
    history_add((uint32_t)(manager - totals.managers), pause_event.cause, &pause.before);
}

void pause_end(void)
{
    struct heap_statistics after = heap_statistics();
    pause_event.after_bytes = (uint64_t)after.heap.used;
    pause_event.capacity_bytes = (uint64_t)after.heap.committed;
    pause_event.copied_bytes = pause_work.copied_bytes;
    pause_event.marked_bytes = pause_work.marked_bytes;
    pause_event.modelled_nanos = pause_nanos_so_far();
    book_pause(&after);
    OBSERVE(collected, &pause_event);
    gc_log_pause_end(&pause_event, &pause.before, &after);
    totals.collections++;
    if (gc_flags.verify_after)
        verifier_check("after", pause_event.cause);
}
