/* What the heap can say of itself, under HotSpot's names. Nothing here collects.
 *
 * All of it depends on the collector, the names and the number of pools too. Whatever Java is to see must go through
 * world_settle or the settle operation first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Changes with any decision that a collector or a built-in policy makes. A recording of an earlier one gets its
 * decisions again: see GC_CHANGES in flags.h. */
enum { GC_REVISION = 2 };

enum { HEAP_POOL_LIMIT = 3, HEAP_MANAGER_LIMIT = 3 };

/* As java.lang.management.MemoryUsage. `max` is -1 where there is no limit. */
struct memory_usage {
    int64_t initial, used, committed, max;
};

struct heap_pool {
    const char *name;
    struct memory_usage now, peak, after_collection;
};

/* As a GarbageCollectorMXBean. */
struct heap_manager {
    const char *name;
    uint32_t pools;    /* a bit for each that it manages */
    bool is_of_cycles; /* it has their pauses, beside managers for the others */
    uint64_t collections, modelled_nanos;
};

struct pause_total {
    uint64_t count, modelled_nanos;
};

struct heap_statistics {
    const char *collector;     /* as -XX:Collector takes it */
    const char *stands_in_for; /* the collector that the options asked for, if there is none such; or NULL */
    uint64_t limit_bytes;      /* -Xmx */
    struct memory_usage heap, metaspace;
    struct heap_pool pools[HEAP_POOL_LIMIT]; /* from the youngest on */
    struct heap_manager managers[HEAP_MANAGER_LIMIT];
    uint32_t pool_count, manager_count;
    bool is_concurrent;
    struct pause_total minor_pauses, cycle_pauses, full_pauses; /* each pause is in one */

    uint64_t collections, allocated_bytes, copied_bytes, marked_bytes, unloaded_classes;
    uint64_t held_bytes;                             /* the most that one collection held for a script */
    uint64_t modelled_nanos, longest_modelled_nanos; /* of the pauses */
    uint64_t concurrent_nanos;                       /* modelled too */
    uint64_t last_full_nanos;                        /* heap_modelled_time when all was last traced */
};

struct heap_statistics heap_statistics(void);
/* Makes a pool's peak start again from its present use. */
void heap_reset_peak(uint32_t pool);

enum { HEAP_GAP_COUNT = 3 };

/* Addresses whose content does not matter, so that a copy of the machine can leave them out. Any may be empty. */
struct heap_gaps {
    uintptr_t starts[HEAP_GAP_COUNT], ends[HEAP_GAP_COUNT];
};

struct heap_gaps heap_gaps(void);

/* Ticks and the collector's work, weighted to resemble nanoseconds: the only clock that policies read. */
uint64_t heap_modelled_time(void);

/* The collectors' names in the order of their table; NULL past the end. */
const char *heap_collector_name(size_t index);
