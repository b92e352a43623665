/* Arranges the heap's statistics under HotSpot's names. */
#include "analysis/oom/spaces.h"

#include "vm/gc/flags.h"
#include "vm/gc/history.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/loaders.h"

enum { KILOBYTE = 1024 };

static json_t *describe_pool(const char *name, struct memory_usage usage)
{
    return json_pack("{ss sI sI so?}", "name", name, "used_bytes", (json_int_t)usage.used, "capacity_bytes",
                     (json_int_t)usage.committed, "max_bytes", usage.max < 0 ? NULL : json_integer(usage.max));
}

json_t *spaces_summary(void)
{
    struct heap_statistics heap = heap_statistics();
    json_t *pools = json_array();
    for (uint32_t i = 0; i < heap.pool_count; i++)
        json_array_append_new(pools, describe_pool(heap.pools[i].name, heap.pools[i].now));
    json_array_append_new(pools, describe_pool("Metaspace", heap.metaspace));
    json_t *flags = json_pack(
        "{sI sI sI sI sI}", "MinHeapFreeRatio", (json_int_t)gc_flags.min_free_percent, "MaxHeapFreeRatio",
        (json_int_t)gc_flags.max_free_percent, "InitialHeapSize", (json_int_t)gc_flags.initial_heap, "MaxHeapSize",
        (json_int_t)heap_statistics().limit_bytes, "MetaspaceSize", (json_int_t)gc_flags.metaspace_size);
    if (heap.pool_count == HEAP_POOL_LIMIT)
        json_object_update_new(
            flags, json_pack("{sI sI sI sI}", "NewSize", (json_int_t)heap_young_layout().initial_bytes, "MaxNewSize",
                             (json_int_t)heap_young_layout().most_bytes, "NewRatio", (json_int_t)gc_flags.new_ratio,
                             "SurvivorRatio", (json_int_t)gc_flags.survivor_ratio));
    return json_pack("{ss ss* sI sI sI so so}", "collector", heap.collector, "stands_in_for", heap.stands_in_for,
                     "heap_bytes", (json_int_t)heap.limit_bytes, "used_bytes", (json_int_t)heap.heap.used,
                     "collections", (json_int_t)heap.collections, "flags", flags, "pools", pools);
}

static json_t *kilobytes(int64_t bytes)
{
    return json_real((double)bytes / KILOBYTE);
}

static json_t *percent(struct memory_usage usage)
{
    return usage.committed ? json_real(100.0 * usage.used / usage.committed) : json_null();
}

static json_t *seconds(uint64_t nanos)
{
    return json_real(nanos / 1e9);
}

static json_t *class_row(const struct heap_statistics *heap)
{
    struct class_counts counts = class_event_counts();
    return json_pack("{sI so sI}", "Loaded", (json_int_t)counts.loaded, "Bytes", kilobytes(heap->metaspace.used),
                     "Unloaded", (json_int_t)counts.unloaded);
}

json_t *spaces_row(enum spaces_view view)
{
    struct heap_statistics heap = heap_statistics();
    if (view == SPACES_CLASS)
        return class_row(&heap);
    /* A collector without generations has only an old one. */
    struct memory_usage eden = {0}, survivors[2] = {0}, old = heap.pools[heap.pool_count - 1].now;
    if (heap.pool_count > 1)
        eden = heap.pools[0].now;
    if (heap.pool_count == HEAP_POOL_LIMIT) {
        struct young_layout young = heap_young_layout();
        survivors[young.occupied_survivor] = heap.pools[1].now;
        survivors[!young.occupied_survivor].committed = (int64_t)young.empty_survivor_bytes;
    }
    json_t *row =
        view == SPACES_GC
            ? json_pack("{so so so so so so so so so so sn sn}", "S0C", kilobytes(survivors[0].committed), "S1C",
                        kilobytes(survivors[1].committed), "S0U", kilobytes(survivors[0].used), "S1U",
                        kilobytes(survivors[1].used), "EC", kilobytes(eden.committed), "EU", kilobytes(eden.used), "OC",
                        kilobytes(old.committed), "OU", kilobytes(old.used), "MC", kilobytes(heap.metaspace.committed),
                        "MU", kilobytes(heap.metaspace.used), "CCSC", "CCSU")
            : json_pack("{so so so so so sn}", "S0", percent(survivors[0]), "S1", percent(survivors[1]), "E",
                        percent(eden), "O", percent(old), "M", percent(heap.metaspace), "CCS");
    struct pause_total young = heap.minor_pauses, full = heap.full_pauses, cycles = heap.cycle_pauses;
    json_object_update_new(row, json_pack("{sI so sI so so? so? so}", "YGC", (json_int_t)young.count, "YGCT",
                                          seconds(young.modelled_nanos), "FGC", (json_int_t)full.count, "FGCT",
                                          seconds(full.modelled_nanos), "CGC",
                                          heap.is_concurrent ? json_integer((json_int_t)cycles.count) : NULL, "CGCT",
                                          heap.is_concurrent ? seconds(cycles.modelled_nanos) : NULL, "GCT",
                                          seconds(heap.modelled_nanos)));
    if (view == SPACES_GCCAUSE) {
        struct past_pause last = history_pause(heap.collections - 1);
        json_object_update_new(row, json_pack("{ss ss}", "LGCC", last.number ? last.cause : "No GC", "GCC", "No GC"));
    }
    return row;
}
