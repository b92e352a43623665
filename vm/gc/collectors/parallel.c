/* parallel: the generations of serial, collected by several threads, with a young generation that adapts its size.
 *
 * Copying while tracing would let the threads' timing decide where objects land. So a minor collection too first
 * marks and then compacts, which gives one result however the work is shared. It ranks the survivor space before
 * Eden, sends a first part of that order to the old generation (those old enough, or as many as overflow), and the
 * rest to the other survivor space.
 *
 * Invariants:
 * - The survivors lie from the oldest to the youngest, so an object's age follows from its address: see
 *   bytes_from_age.
 * - The bytes to promote are known before anything moves, so a failed promotion leaves every object in its place.
 * - Sizes adapt to modelled time, never to the host's. */
#include "vm/gc/ergonomics.h"
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/side_tables.h"
#include "vm/gc/spaces/tenured.h"
#include "vm/gc/trace/compactor.h"
#include "vm/gc/trace/marker.h"

/* From this version on, HotSpot makes no minor collection before a full one that was asked for. */
enum { FIRST_JDK_WITHOUT_SCAVENGE = 23 };

/* For each age from 1 on: how many bytes at the start of the survivor space are that old or older. */
static size_t bytes_from_age[REPRISE_AGE_LIMIT + 1] MACHINE_STATE;
static uint64_t last_minor_nanos MACHINE_STATE, last_total_pause_nanos MACHINE_STATE;

static bool is_for_allocation MACHINE_STATE;

static bool has_ergonomics(void)
{
    return gc_flags.adaptive_sizes && gc_revision_has(GC_CHANGE_ergonomics);
}

static void create(void)
{
    tenured_create(gc_revision_has(GC_CHANGE_ergonomics));
}

/* An object that would take half of Eden is not worth a collection. */
static struct extent allocate(size_t least, size_t most, bool collected)
{
    struct extent extent = tenured_allocate(least, most, collected);
    if (!extent.start && gc_revision_has(GC_CHANGE_ergonomics) && least >= bump_capacity(&generations.eden) / 2) {
        bump_grow_for(&tenured, least);
        extent = tenured_allocate_old(least);
    }
    return extent;
}

/* How many of the marked bytes are that old or older. */
static size_t live_from_age(uint32_t age, size_t live)
{
    if (age == 0)
        return live;
    return bytes_from_age[age] ? compactor_rank_of(generations.from->start + bytes_from_age[age]) : 0;
}

static void age_survivors(size_t live, size_t promoted, uint64_t *bytes_by_age)
{
    size_t aged[REPRISE_AGE_LIMIT + 1] = {0};
    for (uint32_t age = REPRISE_AGE_LIMIT - 1; age > 0; age--) {
        aged[age] = size_max(live_from_age(age - 1, live), promoted) - promoted;
        bytes_by_age[age] = aged[age] - aged[age + 1];
    }
    for (uint32_t age = 0; age <= REPRISE_AGE_LIMIT; age++)
        bytes_from_age[age] = aged[age];
}

/* The pause goal comes first, then the throughput goal, and then the footprint. */
static void adapt_young_size(void)
{
    uint64_t pause = pause_nanos_so_far(), total = heap_statistics().modelled_nanos + pause;
    uint64_t collecting = total - last_total_pause_nanos, running = costs_program_nanos() - last_minor_nanos;
    last_total_pause_nanos = total;
    last_minor_nanos = costs_program_nanos();
    size_t size = young_size();
    if (pause > gc_flags.max_pause_millis * 1000000)
        young_resize(size - size_max(size / 4, generations.grain));
    else if (gc_flags.time_ratio && collecting > running / gc_flags.time_ratio)
        young_resize(2 * pause > gc_flags.max_pause_millis * 1000000 ? size + size / 16 : 2 * size);
    else if (size > generations.young_initial)
        young_resize(size_max(size - size / 20, generations.young_initial));
    else if (has_ergonomics())
        young_resize(size);
}

static bool collect_young(void)
{
    pause_is_parallel();
    pause_event.tenuring_threshold = generations.tenuring_threshold;
    struct extent old = {tenured.start, tenured.top};
    struct bump_space *sources[] = {generations.from, &generations.eden}, *to = generations.to;
    marker_begin(generations.young_range, MARK_PARALLEL);
    marker_add_cards(old);
    marker_finish();

    size_t live = compactor_begin(sources, 2), overflow = live - size_min(live, bump_capacity(to));
    size_t promoted = compactor_round_up(size_max(live_from_age(generations.tenuring_threshold, live), overflow));
    padded_average_add(&generations.promoted, promoted);
    if (promoted > tenured_available()) {
        for (size_t i = 0; i < 2; i++)
            marks_clear(sources[i]->start, sources[i]->top);
        pause_event.promotion_failed = true;
        return false;
    }
    uint64_t bytes_by_age[REPRISE_AGE_LIMIT] = {0};
    age_survivors(live, promoted, bytes_by_age);
    bump_grow_for(&tenured, promoted);
    compactor_assign(bump_take(&tenured, promoted, promoted).start, promoted);
    compactor_assign(bump_take(to, live - promoted, live - promoted).start, live - promoted);
    compactor_move(old, false, true);
    pause_event.promoted_bytes = promoted;
    young_flip(bytes_by_age,
               has_ergonomics() ? ergonomics_after_minor(live - promoted, promoted, overflow) : THRESHOLD_BY_TARGET);
    if (gc_flags.adaptive_sizes)
        adapt_young_size();
    return true;
}

/* What a full collection leaves in the survivor space is of no known age. */
static void after_full(void)
{
    for (uint32_t age = 0; age <= REPRISE_AGE_LIMIT; age++)
        bytes_from_age[age] = 0;
    if (!gc_flags.adaptive_sizes)
        young_resize_beside(bump_capacity(&tenured));
    if (has_ergonomics())
        ergonomics_after_full(is_for_allocation);
}

static const struct tenured_scheme scheme = {collect_young, after_full, .parallel = true};

/* NULL if there was a minor collection, and it found room for all. */
static const char *try_minor(const struct collection_request *request)
{
    if (!young_is_safe_to_collect(tenured_available()))
        return "the promotion guarantee does not hold";
    pause_begin(GC_MINOR, "Young", request->cause, "the promotion guarantee holds");
    bool promoted = collect_young();
    pause_end();
    return promoted ? NULL : "a promotion failed";
}

static void collect(const struct collection_request *request)
{
    if (!gc_revision_has(GC_CHANGE_ergonomics)) {
        tenured_collect(request, &scheme);
        return;
    }
    is_for_allocation = request->bytes;
    if (request->urge != URGE_ALLOCATION) {
        if (!is_for_allocation && gc_flags.scavenges_before_full && model_jdk_version() < FIRST_JDK_WITHOUT_SCAVENGE)
            try_minor(request);
        tenured_collect_all(GC_FULL, "requested", request, &scheme);
        return;
    }
    struct collection_request adaptive = {URGE_ALLOCATION, "Ergonomics", request->bytes};
    const char *reason =
        young_refuses(request->bytes) ? "the allocation is for the old generation" : try_minor(request);
    if (reason)
        tenured_collect_all(GC_FULL, reason, &adaptive, &scheme);
    else if (ergonomics_wants_full())
        tenured_collect_all(GC_MAJOR, "the next promotions may not fit", &adaptive, &scheme);
}

static uint32_t describe(struct heap_pool *pools)
{
    young_describe(pools, "PS Eden Space", "PS Survivor Space");
    pools[2] = bump_pool(&tenured, "PS Old Gen", generations.old_max);
    return 3;
}

const struct collector parallel_collector = {
    .name = "parallel",
    .title = "Parallel",
    .barriers = {.marks_cards = true},
    .managers = {"PS Scavenge", "PS MarkSweep"},
    .young = {"PSYoungGen", "PSYoungGen"},
    .old = {"ParOldGen", "ParOldGen"},
    .log = {.compaction_phases = {"Marking Phase", "Summary Phase", "Adjust Roots", "Compaction Phase"}},
    .uses_workers = true,
    .create = create,
    .allocate = allocate,
    .give_back = young_give_back,
    .collect = collect,
    .describe = describe,
    .allocate_old = tenured_allocate_old,
    .is_thrashing = ergonomics_is_thrashing,
    .young_layout = young_layout,
    .holds = tenured_holds,
};
