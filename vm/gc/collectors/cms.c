/* cms: a copying young generation over an old one that is marked and swept while the program runs.
 *
 * A cycle is an initial mark (a pause), marking, precleaning, a remark (a pause) and the sweep. Marking is by
 * incremental update: the remark scans the roots, the survivors and every card that was dirtied meanwhile again. The
 * old generation is compacted only on request, or when it has no room for a promotion or an allocation; that abandons
 * the cycle.
 *
 * Invariants:
 * - Both pauses come straight after a minor collection, so the survivors are all of the young generation.
 * - While marking, an old slot that the program wrote after its scan is on a dirty card of the real table or of
 *   MODIFIED. A minor collection cleans the first, so it copies them to the second before.
 * - What enters the old generation during marking is handed to the marker, and floats until the next cycle.
 * - No sweeping happens during a scavenge, and no old object moves but in a compaction.
 * - Between cycles no mark is set. */
#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/log.h"
#include "vm/gc/metaspace.h"
#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/spaces/free_list_space.h"
#include "vm/gc/spaces/generations.h"
#include "vm/gc/trace/marker.h"

/* Minor pauses grow with the young generation, so HotSpot's CMS keeps it small unless it is told a size. */
enum { DEFAULT_YOUNG_LIMIT = 64 << 20 };
enum { MARK_STEP_BYTES = 32 << 10, STRIPE_BYTES = 1 << 20 };

/* A card table of its own, which keeps what minor collections clean from the real one during marking. */
#define MODIFIED COLLECTOR_TABLE(uint8_t)

enum phase { IDLE, MARKING, PRECLEANING, SWEEPING };

static struct free_list_space old MACHINE_STATE;

static struct {
    enum phase phase;
    uintptr_t precleaned;
    size_t garbage_bytes;
    uint64_t last_nanos;                 /* the cost of the last cycle */
    uint64_t last_minor, minor_interval; /* in the program's time */
} cycle MACHINE_STATE;

static void create(void)
{
    generations_create(DEFAULT_YOUNG_LIMIT, false);
    old.range = bump_space_at(ARENA_HEAP_START, generations.old_initial);
    arena_use(MODIFIED, generations.old_max >> CARD_SHIFT);
}

static bool is_marking(void)
{
    return cycle.phase == MARKING || cycle.phase == PRECLEANING;
}

static size_t old_available(void)
{
    return generations.old_max - old.used;
}

static uintptr_t take_old(size_t bytes, bool grow)
{
    uintptr_t start = (grow ? free_list_take_growing : free_list_take)(&old, bytes, bytes).start;
    if (start && is_marking())
        marker_add(&(jref){ref_at(start)}, NULL);
    return start;
}

static uintptr_t promote(size_t bytes)
{
    return take_old(bytes, true);
}

static void enter(enum phase phase)
{
    static const char *const names[] = {[MARKING] = "Mark", [PRECLEANING] = "Preclean", [SWEEPING] = "Sweep"};
    if (phase == IDLE)
        concurrent_end_phase();
    else
        concurrent_begin_phase(names[phase]);
    cycle.phase = phase;
}

static void sweep_step(void)
{
    if (!free_list_sweep(&old, STRIPE_BYTES))
        return;
    marks_clear(old.range.start, size_min(old.sweep_end, old.range.declared));
    old.used -= cycle.garbage_bytes;
    enter(IDLE);
    cycle.last_nanos = concurrent_cost();
}

/* The sweep must not run under a minor collection, which may be reading the very objects that it would free. */
static void sweep_until_free(size_t bytes)
{
    while (cycle.phase == SWEEPING && old.listed + bump_free(&old.range) < bytes)
        sweep_step();
}

static struct extent allocate_old(size_t bytes)
{
    uintptr_t start;
    while (!(start = take_old(bytes, false)) && cycle.phase == SWEEPING)
        sweep_step();
    if (!start && !(start = take_old(bytes, true)))
        return NO_EXTENT;
    cards_adopt(start, start + bytes);
    return (struct extent){start, start + bytes};
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    struct extent extent = young_allocate(least, most);
    if (extent.start || (!collected && !young_refuses(least) && least <= bump_capacity(&generations.eden)))
        return extent;
    extent = allocate_old(least);
    return extent.start || !collected ? extent : young_allocate_growing(least, most);
}

static void remember_dirty_cards(void)
{
    const uint8_t *cards = heap_card((void *)old.range.start);
    for (size_t i = 0; i < align_up(bump_used(&old.range), CARD_BYTES) >> CARD_SHIFT; i++)
        MODIFIED[i] |= cards[i];
}

static void rescan_modified(uintptr_t start, uintptr_t end)
{
    pause_work.card_bytes += cards_scan_table(MODIFIED + ((start - old.range.start) >> CARD_SHIFT), start, end,
                                              CARDS_CLEAN | CARDS_MARKED_ONLY, marker_add, NULL);
    pause_work.swept_bytes += end - start;
}

static void add_survivors(void)
{
    for (uintptr_t at = generations.from->start; at < generations.from->top; at += object_size(ref_at(at))) {
        model_note_class(ref_at(at));
        model_visit(ref_at(at), FOLLOW_ALL, marker_add, NULL);
    }
    pause_work.marked_bytes += bump_used(generations.from);
}

static void compact(const struct collection_request *request, const char *reason)
{
    bool failed = cycle.phase != IDLE && request->urge == URGE_ALLOCATION;
    concurrent_end_phase();
    pause_begin(GC_FULL, "Full", request->cause, failed ? "concurrent mode failure" : reason);
    if (failed)
        PAUSE_LINE(LOG_INFO, "gc", "Concurrent mode failure");
    if (cycle.phase != IDLE) {
        marker_abandon();
        marks_clear(old.range.start, old.range.declared);
        memset(MODIFIED, 0, bump_capacity(&old.range) >> CARD_SHIFT);
        cycle.phase = IDLE;
    }
    size_t before = old.used, capacity = bump_capacity(&old.range);
    generations_compact(&old.range, request, false);
    free_list_forget_holes(&old);
    old.used = bump_used(&old.range);
    bump_resize(&old.range, policy_capacity(before, old.used, capacity));
    young_resize_beside(bump_capacity(&old.range));
    pause_end();
}

/* False if it had to compact the heap instead. */
static bool collect_young(const struct collection_request *request)
{
    if (cycle.phase == SWEEPING && !young_is_safe_to_collect(old_available()))
        sweep_until_free(SIZE_MAX);
    if (!young_is_safe_to_collect(old_available())) {
        compact(request, "the promotion guarantee does not hold");
        return false;
    }
    pause_begin(GC_MINOR, "Young", request->cause, "the promotion guarantee holds");
    sweep_until_free(young_used());
    if (is_marking())
        remember_dirty_cards();
    bool promoted = young_scavenge((struct extent){old.range.start, old.range.top}, promote);
    pause_end();
    if (!promoted)
        compact(request, "a promotion failed");
    return promoted;
}

/* NULL if it is too early. */
static const char *reason_for_cycle(void)
{
    if (policy_begins_cycles())
        return NULL;
    if (old.used >= bump_capacity(&old.range) / 100 * gc_flags.cms_occupancy_percent)
        return "the old generation reached the initiating occupancy";
    if (gc_flags.collect_every)
        return "stress";
    /* Until a cycle has been seen, assume a nanosecond for each byte. */
    uint64_t minors = 2 + (cycle.last_nanos ? cycle.last_nanos : old.used) / size_max(cycle.minor_interval, 1);
    if (!gc_flags.cms_occupancy_only && old_available() / minors < padded_average_bound(&generations.promoted))
        return "promotions would fill the old generation before a later cycle could end";
    return NULL;
}

/* Right after a minor collection, so that the survivors are all of the young generation. */
static void initial_mark(const char *reason)
{
    concurrent_begin_cycle();
    pause_begin_in_cycle(GC_MAJOR, "Initial Mark", "CMS Initial Mark", reason);
    marker_begin((struct extent){old.range.start, generations.young_range.start}, MARK_UNLOADS);
    marker_add_roots();
    add_survivors();
    pause_end();
    enter(MARKING);
}

static void remark(void)
{
    struct collection_request request = {.urge = URGE_ALLOCATION, .cause = "CMS Final Remark"};
    if (!collect_young(&request))
        return;
    concurrent_end_phase();
    pause_begin_in_cycle(GC_MAJOR, "Remark", request.cause, "concurrent marking is done");
    references_prepare(old.range.start, generations.young_range.start, false);
    rescan_modified(old.range.start, old.range.top);
    add_survivors();
    size_t live = marker_finish();
    if (gc_revision_has(GC_CHANGE_cms_cycles_on_request))
        metaspace_resize(0);
    cycle.garbage_bytes = old.used - live;
    bump_resize(&old.range, policy_capacity(old.used, live, bump_capacity(&old.range)));
    free_list_begin_sweep(&old);
    pause_end();
    enter(SWEEPING);
}

/* Marking goes on until only the remark is left to do; then this is false. */
static bool step(void)
{
    if (cycle.phase == SWEEPING) {
        sweep_step();
    } else if (!marker_advance(MARK_STEP_BYTES)) {
        return true;
    } else if (cycle.phase == MARKING) {
        enter(PRECLEANING);
        cycle.precleaned = old.range.start;
    } else if (cycle.precleaned < old.range.top) {
        rescan_modified(cycle.precleaned, size_min(cycle.precleaned + STRIPE_BYTES, old.range.top));
        cycle.precleaned += STRIPE_BYTES;
    } else {
        return false;
    }
    return true;
}

static void advance(void)
{
    while (cycle.phase != IDLE && concurrent_is_due()) {
        bool goes_on = step();
        concurrent_book();
        if (!goes_on)
            remark();
    }
}

static void collect(const struct collection_request *request)
{
    if (request->urge == URGE_CYCLE && gc_revision_has(GC_CHANGE_cms_cycles_on_request)) {
        if (cycle.phase == IDLE && collect_young(request))
            initial_mark("requested");
        return;
    }
    if (request->urge != URGE_ALLOCATION) {
        compact(request, "requested");
        return;
    }
    if (young_refuses(request->bytes) || request->bytes > bump_capacity(&generations.eden)) {
        compact(request, "no hole in the old generation is large enough");
        return;
    }
    cycle.minor_interval = costs_program_nanos() - cycle.last_minor;
    cycle.last_minor = costs_program_nanos();
    const char *reason = collect_young(request) && cycle.phase == IDLE ? reason_for_cycle() : NULL;
    if (reason)
        initial_mark(reason);
}

static uint32_t describe(struct heap_pool *pools)
{
    young_describe(pools, "Par Eden Space", "Par Survivor Space");
    pools[2] = free_list_pool(&old, "CMS Old Gen", generations.old_max);
    return 3;
}

static bool holds(struct extent extent)
{
    return young_holds(extent) || (bump_holds(&old.range, extent) && bitmap_test(STARTS, ref_at(extent.start)));
}

const struct collector cms_collector = {
    .name = "cms",
    .title = "Concurrent Mark Sweep",
    .barriers = {.marks_cards = true},
    .managers = {"ParNew", "ConcurrentMarkSweep"},
    .young = {"ParNew", "par new generation"},
    .old = {"CMS", "concurrent mark-sweep generation"},
    .log = {.has_phase_times = true},
    .create = create,
    .allocate = allocate,
    .give_back = young_give_back,
    .collect = collect,
    .describe = describe,
    .allocate_old = allocate_old,
    .young_layout = young_layout,
    .holds = holds,
    .advance = advance,
};
