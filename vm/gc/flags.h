/* The heap's JVM options. */
#pragma once

#include "vm/arena/arena.h"
#include "vm/arena/text.h"
#include "vm/gc/costs.h"

#include <stdbool.h>
#include <stdint.h>

/* All that differs between GC revisions: a name, and the first revision that has it. */
#define GC_CHANGES(X)                                                                 \
    X(original, 1)                                                                    \
    /* the flags of GC_LATER_NUMBER_FLAGS and GC_LATER_SWITCH_FLAGS are the heap's */ \
    X(later_flags, 2)                                                                 \
    /* UseG1GC, UseShenandoahGC and UseZGC no longer mean serial */                   \
    X(later_collectors, 2)                                                            \
    /* parallel has HotSpot's ergonomics */                                           \
    X(ergonomics, 2)                                                                  \
    /* cms answers a full metaspace with a cycle, and not by compacting */            \
    X(cms_cycles_on_request, 2)                                                       \
    /* ticks and work have the fitted prices of vm/gc/costs.h */                      \
    X(fitted_costs, 2)

#define GC_CHANGE_NAMED(name, since) GC_CHANGE_##name,
enum gc_change { GC_CHANGES(GC_CHANGE_NAMED) };

/* Before the first option. A revision that this build does not know stands for the newest. */
void heap_select_revision(uint32_t revision);
bool gc_revision_has(enum gc_change change);

/* field, HotSpot's name, default, least, most. A size of 0 means that it was not given. */
#define GC_NUMBER_FLAGS(X) GC_FIRST_NUMBER_FLAGS(X) GC_LATER_NUMBER_FLAGS(X)
#define GC_FIRST_NUMBER_FLAGS(X)                                               \
    X(max_heap, "MaxHeapSize", 256 << 20, HEAP_LEAST_BYTES, HEAP_LIMIT_BYTES)  \
    X(initial_heap, "InitialHeapSize", 0, 0, HEAP_LIMIT_BYTES)                 \
    X(new_size, "NewSize", 0, 0, HEAP_LIMIT_BYTES)                             \
    X(max_new_size, "MaxNewSize", 0, 0, HEAP_LIMIT_BYTES)                      \
    X(new_ratio, "NewRatio", 2, 1, UINT32_MAX)                                 \
    X(survivor_ratio, "SurvivorRatio", 8, 1, UINT32_MAX)                       \
    X(min_free_percent, "MinHeapFreeRatio", 40, 0, 100)                        \
    X(max_free_percent, "MaxHeapFreeRatio", 70, 0, 100)                        \
    X(max_tenuring_threshold, "MaxTenuringThreshold", 15, 0, 16)               \
    X(target_survivor_percent, "TargetSurvivorRatio", 50, 0, 100)              \
    X(pretenure_bytes, "PretenureSizeThreshold", 0, 0, INT64_MAX)              \
    X(soft_millis_per_megabyte, "SoftRefLRUPolicyMSPerMB", 1000, 0, 1UL << 48) \
    X(metaspace_size, "MetaspaceSize", 21 << 20, 0, INT64_MAX)                 \
    X(max_metaspace, "MaxMetaspaceSize", INT64_MAX, 0, INT64_MAX)              \
    X(max_pause_millis, "MaxGCPauseMillis", UINT32_MAX, 1, UINT32_MAX)         \
    X(time_ratio, "GCTimeRatio", 99, 0, UINT32_MAX)                            \
    X(cms_occupancy_percent, "CMSInitiatingOccupancyFraction", 92, 0, 100)     \
    X(collect_every, "CollectEvery", 0, 0, INT64_MAX)                          \
    X(threads, "ParallelGCThreads", 0, 0, UINT32_MAX)
#define GC_LATER_NUMBER_FLAGS(X)                                                 \
    X(initial_survivor_ratio, "InitialSurvivorRatio", 8, 0, UINT32_MAX)          \
    X(min_survivor_ratio, "MinSurvivorRatio", 3, 0, UINT32_MAX)                  \
    X(initial_tenuring_threshold, "InitialTenuringThreshold", 7, 0, 16)          \
    X(time_limit_percent, "GCTimeLimit", 98, 0, 100)                             \
    X(free_limit_percent, "GCHeapFreeLimit", 2, 0, 100)                          \
    X(g1_region_bytes, "G1HeapRegionSize", 0, 0, 512 << 20)                      \
    X(least_young_percent, "G1NewSizePercent", 5, 0, 100)                        \
    X(most_young_percent, "G1MaxNewSizePercent", 60, 0, 100)                     \
    X(reserve_percent, "G1ReservePercent", 10, 0, 50)                            \
    X(confidence_percent, "G1ConfidencePercent", 50, 0, 100)                     \
    X(occupancy_percent, "InitiatingHeapOccupancyPercent", 45, 0, 100)           \
    X(live_threshold_percent, "G1MixedGCLiveThresholdPercent", 85, 0, 100)       \
    X(waste_percent, "G1HeapWastePercent", 5, 0, 100)                            \
    X(mixed_count, "G1MixedGCCountTarget", 8, 0, UINT32_MAX)                     \
    X(old_limit_percent, "G1OldCSetRegionThresholdPercent", 10, 0, 100)          \
    X(soft_max_heap, "SoftMaxHeapSize", 0, 0, INT64_MAX)                         \
    X(shenandoah_region_bytes, "ShenandoahRegionSize", 0, 0, 512 << 20)          \
    X(garbage_percent, "ShenandoahGarbageThreshold", 25, 0, 100)                 \
    X(least_free_percent, "ShenandoahMinFreeThreshold", 10, 0, 100)              \
    X(initial_free_percent, "ShenandoahInitFreeThreshold", 70, 0, 100)           \
    X(spike_percent, "ShenandoahAllocSpikeFactor", 5, 0, 100)                    \
    X(evacuation_percent, "ShenandoahEvacReserve", 5, 1, 100)                    \
    X(pacing_millis, "ShenandoahPacingMaxDelay", 10, 0, UINT32_MAX)              \
    X(guaranteed_millis, "ShenandoahGuaranteedGCInterval", 300000, 0, INT64_MAX) \
    X(full_threshold, "ShenandoahFullGCThreshold", 3, 0, INT64_MAX)

/* field, name, and the words that it takes, of which the first is the default. All are later flags. */
#define GC_WORD_FLAGS(X)                                                            \
    X(shenandoah_mode, "ShenandoahGCMode", "satb", "generational", "passive", "iu") \
    X(heuristics, "ShenandoahGCHeuristics", "adaptive", "static", "compact", "aggressive")

enum { SHENANDOAH_GENERATIONAL = 1, SHENANDOAH_PASSIVE };
enum { HEURISTICS_ADAPTIVE, HEURISTICS_STATIC, HEURISTICS_COMPACT, HEURISTICS_AGGRESSIVE };

/* field, name, default */
#define GC_SWITCH_FLAGS(X) GC_FIRST_SWITCH_FLAGS(X) GC_LATER_SWITCH_FLAGS(X)
#define GC_FIRST_SWITCH_FLAGS(X)                                  \
    X(use_buffers, "UseTLAB", true)                               \
    X(ignore_explicit, "DisableExplicitGC", false)                \
    X(adaptive_sizes, "UseAdaptiveSizePolicy", true)              \
    X(cms_occupancy_only, "UseCMSInitiatingOccupancyOnly", false) \
    X(collect_cycles, "CollectCycles", true)                      \
    X(unload_classes, "ClassUnloading", true)                     \
    X(verify_before, "VerifyBeforeGC", false)                     \
    X(verify_after, "VerifyAfterGC", false)
#define GC_LATER_SWITCH_FLAGS(X)                                    \
    X(limits_overhead, "UseGCOverheadLimit", true)                  \
    X(scavenges_before_full, "ScavengeBeforeFullGC", true)          \
    X(explicit_is_concurrent, "ExplicitGCInvokesConcurrent", false) \
    X(adaptive_occupancy, "G1UseAdaptiveIHOP", true)                \
    X(g1_paces, "G1Pacing", true)                                   \
    X(paces, "ShenandoahPacing", true)                              \
    X(degenerates, "ShenandoahDegeneratedGC", true)

#define GC_NUMBER_FIELD(field, ...) uint64_t field;
#define GC_SWITCH_FIELD(field, ...) bool field;

struct gc_flags {
    GC_NUMBER_FLAGS(GC_NUMBER_FIELD)
    GC_WORD_FLAGS(GC_NUMBER_FIELD)
    GC_SWITCH_FLAGS(GC_SWITCH_FIELD)
    const struct collector *collector;        /* NULL for the default */
    const struct collector_switch *chosen_by; /* the -XX:+Use...GC that chose it, or NULL */
    uint32_t revision;
    uint64_t given_numbers, given_switches;    /* a bit for each row that an option has set */
    uint64_t prices[WORK_KINDS], given_prices; /* in picoseconds, by -XX:Cost */
};

/* Complete after gc_flags_settle: the heap's sizes are then given and aligned, and `collector` is set. */
extern struct gc_flags gc_flags;
/* Its max_heap, without what heap_add_margin added. */
extern size_t gc_flags_stated_limit;

/* Applies the overrides and fills in what was left open. False, with a message, if the flags contradict one another. */
bool gc_flags_settle(struct text *error);

/* Whether an option has set this number of gc_flags. */
bool gc_flag_is_given(const uint64_t *number);

/* If the options asked for a collector that there is not, its name; otherwise NULL. */
const char *gc_flags_stand_in(void);

/* The smallest -Xmx, and the largest that 32-bit references reach. */
#define HEAP_LEAST_BYTES (2UL << 20)
#define HEAP_LIMIT_BYTES ((uint64_t)LARGEST_HEAP_GB << 30)
#define HEAP_OPTION_IN_GB_(number) ("-Xmx" #number "g")
#define HEAP_OPTION_IN_GB(number) HEAP_OPTION_IN_GB_(number)
#define LARGEST_HEAP_OPTION HEAP_OPTION_IN_GB(LARGEST_HEAP_GB)

/* Offers a JVM option to the heap. Returns false if it is not one of the heap's; true, with a message in `error` if its
 * value is wrong, otherwise. */
bool heap_take_option(const char *option, struct text *error);
