/* The bookkeeping around pauses, and the statistics that it yields. */
#include "vm/gc/pause.h"

#include "vm/gc/accounts.h"
#include "vm/gc/flags.h"
#include "vm/gc/history.h"
#include "vm/gc/log.h"
#include "vm/gc/metaspace.h"
#include "vm/gc/object_model.h"
#include "vm/gc/trace/verifier.h"

struct gc_event pause_event MACHINE_STATE;
struct gc_work pause_work MACHINE_STATE;

static struct heap_statistics totals MACHINE_STATE;
static struct {
    struct heap_statistics before;
    bool parallel, is_in_cycle, ends_cycle;
    uint64_t cycle_nanos;
    uint64_t used_after; /* by the last pause */
} pause MACHINE_STATE;

uint64_t pause_nanos_so_far(void)
{
    return costs_nanos_of(&(struct gc_work){.pauses = 1}) + costs_nanos_of(&pause_work) / (pause.parallel ? 2 : 1);
}

uint64_t heap_modelled_time(void)
{
    return costs_program_nanos() + totals.modelled_nanos;
}

uint64_t pause_number(void)
{
    return totals.collections;
}

void pause_note_freed(size_t bytes)
{
    pause.used_after -= bytes;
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
        now.heap.max += pool->now.max < 0 ? 0 : pool->now.max;
    }
    /* Pools may share their room. */
    now.heap.max = (int64_t)size_min((size_t)now.heap.max, now.limit_bytes);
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
    totals.stands_in_for = gc_flags_stand_in();
    totals.limit_bytes = gc_flags_stated_limit;
    totals.heap.initial = (int64_t)gc_flags.initial_heap;
    totals.pool_count = collector->describe(totals.pools);
    for (struct heap_pool *pool = totals.pools; pool < totals.pools + totals.pool_count; pool++) {
        pool->now.initial = pool->now.committed;
        pool->after_collection = (struct memory_usage){.initial = pool->now.initial, .max = pool->now.max};
    }
    totals.is_concurrent = collector->advance;
    totals.manager_count = 0;
    while (totals.manager_count < HEAP_MANAGER_LIMIT && collector->managers[totals.manager_count])
        totals.manager_count++;
    for (uint32_t i = 0; i < totals.manager_count; i++) {
        bool is_of_cycles = i == 1 && totals.manager_count == HEAP_MANAGER_LIMIT;
        uint32_t all = (1U << totals.pool_count) - 1, younger = all >> 1;
        uint32_t pools = is_of_cycles ? all - younger : i == 0 && collector->young.name ? younger : all;
        totals.managers[i] = (struct heap_manager){collector->managers[i], pools, .is_of_cycles = is_of_cycles};
    }
}

static void begin(enum gc_scope scope, const char *title, const char *cause, const char *reason, bool is_in_cycle)
{
    if (gc_flags.verify_before)
        verifier_check("before", cause);
    pause.before = heap_statistics();
    pause.parallel = pause.ends_cycle = false;
    pause.is_in_cycle = is_in_cycle;
    pause_event = (struct gc_event){.scope = scope,
                                    .pause = title,
                                    .cause = cause,
                                    .reason = reason,
                                    .before_bytes = (uint64_t)pause.before.heap.used,
                                    .capacity_before_bytes = (uint64_t)pause.before.heap.committed};
    gc_log_pause_begin(&pause_event, is_in_cycle);
    for (struct observer *each = observers_first(); each; each = each->next)
        if (each->collecting)
            each->collecting(each);
}

void pause_begin(enum gc_scope scope, const char *title, const char *cause, const char *reason)
{
    begin(scope, title, cause, reason, false);
}

void pause_begin_in_cycle(enum gc_scope scope, const char *title, const char *cause, const char *reason)
{
    begin(scope, title, cause, reason, true);
}

void pause_ends_cycle(uint64_t nanos)
{
    pause.ends_cycle = true;
    pause.cycle_nanos = nanos;
}

void pause_begin_full(const struct collection_request *request)
{
    pause_begin(GC_FULL, "Full", request->cause, request->urge == URGE_ALLOCATION ? "no other scope" : "requested");
}

static void book_work(struct gc_work *total)
{
    totals.copied_bytes += pause_work.copied_bytes;
    totals.marked_bytes += pause_work.marked_bytes;
    accounts.program.moved_objects += pause_work.copied_objects + pause_work.relocated_objects;
    accounts_move(&pause_work, total);
}

uint64_t pause_book_concurrent_work(void)
{
    uint64_t nanos = costs_nanos_of(&pause_work);
    totals.concurrent_nanos += nanos;
    book_work(&accounts.concurrent);
    return nanos;
}

static struct heap_manager *manager_of_pause(void)
{
    if (collector->counts_cycles || pause_event.scope == GC_MINOR)
        return &totals.managers[0];
    return &totals.managers[pause.is_in_cycle && totals.managers[1].is_of_cycles ? 1 : totals.manager_count - 1];
}

static void book_pause(const struct heap_statistics *after)
{
    struct heap_manager *manager = manager_of_pause();
    manager->collections++;
    manager->modelled_nanos += pause_event.modelled_nanos;
    if (pause.ends_cycle) {
        manager = &totals.managers[1];
        manager->collections++;
        manager->modelled_nanos += pause.cycle_nanos + pause_event.modelled_nanos;
    }
    struct pause_total *total = pause.is_in_cycle               ? &totals.cycle_pauses
                                : pause_event.scope == GC_MINOR ? &totals.minor_pauses
                                                                : &totals.full_pauses;
    total->count++;
    total->modelled_nanos += pause_event.modelled_nanos;
    for (uint32_t i = 0; i < totals.pool_count; i++) {
        totals.pools[i].peak = pause.before.pools[i].peak;
        if (manager->pools >> i & 1)
            totals.pools[i].after_collection = after->pools[i].now;
    }
    totals.allocated_bytes = pause.before.allocated_bytes;
    totals.modelled_nanos += pause_event.modelled_nanos;
    totals.longest_modelled_nanos = size_max(totals.longest_modelled_nanos, pause_event.modelled_nanos);
    totals.held_bytes = size_max(totals.held_bytes, pause_event.held_bytes);
    if (pause_event.scope != GC_MINOR)
        totals.last_full_nanos = heap_modelled_time();
    pause.used_after = pause_event.after_bytes;
    accounts.shared_nanos = pause.parallel ? costs_nanos_of(&pause_work) : 0;
    pause_work.pauses = 1;
    book_work(&accounts.in_pauses);
    accounts_note_pause();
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
