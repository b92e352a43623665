/* shenandoah: marks, evacuates and updates references while the program runs (Flood and others, 2016).
 *
 * A cycle clears the marks, marks by a snapshot, copies the emptiest regions behind a load barrier, and updates all
 * slots. Its four pauses do no more than visit the roots and the regions' table. If memory runs out first, the rest of
 * the cycle is done in one pause, a degenerated one; and if that frees too little, the heap is compacted.
 *
 * With generations, most cycles are young: they keep the marks of the old regions, and take their dirty cards for
 * roots. A region's objects become survivors in their first cycle and old in their second, in place if it is dense. The
 * old regions are collected by global cycles. Without generations every cycle is global, and kinds do not matter.
 *
 * Invariants, with generations and between cycles:
 * - Each old object that is not known to be dead is marked, and is in STARTS.
 * - An old slot that refers to a young object is on a dirty card. */
#include "vm/gc/concurrent.h"
#include "vm/gc/cycle_trigger.h"
#include "vm/gc/flags.h"
#include "vm/gc/log.h"
#include "vm/gc/pacing.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/spaces/remembered_sets.h"
#include "vm/gc/trace/marker.h"
#include "vm/gc/trace/region_compactor.h"
#include "vm/gc/trace/relocation.h"
#include "vm/gc/trace/snapshot_marker.h"

enum { LEAST_REGION_BYTES = 256 << 10, FIRST_JDK_WITH_ONLY_GENERATIONAL_ZGC = 24 };
/* The old generation may grow by half, or by an eighth of the heap, before a global cycle is due. */
enum { OLD_GROWTH_DIVISOR = 2, LEAST_OLD_GROWTH_DIVISOR = 8 };
/* When memory is short, a region with so small a share of garbage is worth evacuating. */
enum { SCARCE_GARBAGE_DIVISOR = 16 };

enum phase { IDLE, RESETTING, SCANNING_CARDS, MARKING, EVACUATING, UPDATING };

static struct {
    enum phase phase;
    struct region *cursor;
    bool is_global, is_degenerated;
    const char *cause, *reason;
} cycle MACHINE_STATE;

static struct {
    bool has_generations;
    bool is_crowded; /* it has just been compacted, so the program may have the reserve */
    bool young_cycle_failed;
    uint32_t reserve;         /* regions, for evacuation */
    uint32_t degenerated_run; /* cycles in a row */
    size_t soft_max_bytes, old_bytes_after_global, bytes_before_cycle;
} heap MACHINE_STATE;

static void create(void)
{
    regions_create(gc_flags.shenandoah_region_bytes, LEAST_REGION_BYTES);
    heap.has_generations = gc_flags.shenandoah_mode == SHENANDOAH_GENERATIONAL ||
                           (gc_flags_stand_in() && model_jdk_version() >= FIRST_JDK_WITH_ONLY_GENERATIONAL_ZGC);
    barriers.marks_cards = heap.has_generations;
    heap.reserve = (uint32_t)((regions.count * gc_flags.evacuation_percent + 99) / 100);
    heap.soft_max_bytes = size_min(gc_flags.soft_max_heap ?: SIZE_MAX, gc_flags.max_heap);
    if (policy_sets_capacity())
        heap.soft_max_bytes = gc_flags.initial_heap;
}

static size_t young_bytes(void)
{
    return regions.used[REGION_EDEN] + regions.used[REGION_SURVIVOR];
}

static size_t old_bytes(void)
{
    return regions_used_bytes() - young_bytes();
}

/* What the program can still allocate in a heap of this size. */
static size_t available_in(size_t capacity)
{
    return capacity - size_min(capacity, (regions_in_use() + heap.reserve) * regions.bytes);
}

/* Allocation. */

static struct extent adopt(struct extent taken)
{
    if (taken.start) {
        bitmap_set_range(MARKS, ref_at(taken.start), ref_at(taken.end));
        bitmap_set(STARTS, ref_at(taken.start));
    }
    return taken;
}

/* A mark that is set during a reset would be taken for one of the marking that follows. */
static struct extent allocate_old(size_t bytes, uint32_t spare)
{
    struct extent taken = regions_allocate(REGION_OLD, bytes, bytes, spare);
    return heap.has_generations && !(cycle.phase == RESETTING && cycle.is_global) ? adopt(taken) : taken;
}

static struct extent pretenure(size_t bytes)
{
    return heap.has_generations ? allocate_old(bytes, heap.reserve + regions.count / 10) : NO_EXTENT;
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    (void)collected;
    uint32_t spare = heap.is_crowded || heap_is_relocating ? 0 : heap.reserve;
    struct extent taken = regions_is_humongous(least) ? NO_EXTENT : regions_allocate(REGION_EDEN, least, most, spare);
    return taken.start || !(heap.is_crowded || regions_is_humongous(least)) ? taken : allocate_old(least, spare);
}

/* The cycle. A degenerated one goes through the same steps within its one pause. */

static const char *titled(const char *plain, const char *unloading, const char *young, const char *global)
{
    if (heap.has_generations)
        return cycle.is_global ? global : young;
    return gc_flags.unload_classes ? unloading : plain;
}

#define TITLED(title) titled(title, title " (unload classes)", title " (Young)", title " (Global) (unload classes)")

static void enter(enum phase phase, const char *name)
{
    cycle.phase = phase;
    cycle.cursor = regions.all;
    if (!cycle.is_degenerated)
        concurrent_begin_phase(name);
}

static void stop_program(const char *title)
{
    if (cycle.is_degenerated)
        return;
    concurrent_book();
    concurrent_end_phase();
    pause_begin_in_cycle(cycle.is_global ? GC_MAJOR : GC_MINOR, title, cycle.cause, cycle.reason);
}

static void resume_program(void)
{
    if (!cycle.is_degenerated)
        pause_end();
}

static bool is_collected(const struct region *region)
{
    return region->kind != REGION_FREE && (cycle.is_global || region_is_young(region));
}

static bool wants_global(void)
{
    size_t growth =
        size_max(heap.old_bytes_after_global / OLD_GROWTH_DIVISOR, heap.soft_max_bytes / LEAST_OLD_GROWTH_DIVISOR);
    size_t room = heap.soft_max_bytes - size_min(heap.soft_max_bytes, heap.old_bytes_after_global);
    return !heap.has_generations || heap.young_cycle_failed ||
           old_bytes() > heap.old_bytes_after_global + size_min(growth, room / 2);
}

static void begin_cycle(bool is_global, const char *cause, const char *reason)
{
    cycle.is_global = is_global;
    cycle.cause = cause;
    cycle.reason = reason;
    heap.bytes_before_cycle = regions_used_bytes();
    if (!cycle.is_degenerated)
        log_line(LOG_INFO, "gc", "Trigger: %s", reason);
    concurrent_begin_cycle();
    trigger_begin_cycle(is_global ? regions_used_bytes() : young_bytes(), is_global);
    enter(RESETTING, "reset");
}

static void init_mark(void)
{
    stop_program(TITLED("Init Mark"));
    snapshot_marker_begin(cycle.is_global);
    resume_program();
    if (cycle.is_global)
        enter(MARKING, TITLED("marking"));
    else
        enter(SCANNING_CARDS, "remembered set scanning");
}

static void note_end_of_global(void)
{
    heap.old_bytes_after_global = old_bytes();
    if (!policy_sets_capacity())
        return;
    heap.soft_max_bytes = policy_capacity(heap.bytes_before_cycle, regions_used_bytes(), heap.soft_max_bytes);
    regions_resize(heap.soft_max_bytes);
}

/* In the cycle's last pause. */
static void end_cycle(void)
{
    bool has_only_marked = cycle.phase == MARKING;
    relocation_end();
    cycle.phase = IDLE;
    heap.is_crowded = false;
    heap.degenerated_run = cycle.is_degenerated ? heap.degenerated_run + 1 : 0;
    heap.young_cycle_failed = !cycle.is_global && available_in(heap.soft_max_bytes) <
                                                      2 * heap.soft_max_bytes / 100 * gc_flags.least_free_percent;
    if (cycle.is_global)
        note_end_of_global();
    trigger_end_cycle(cycle.is_degenerated, has_only_marked);
    pause_ends_cycle(cycle.is_degenerated ? 0 : concurrent_duration());
}

/* HotSpot frees the regions just after the pause, and its log has the sizes on that line. */
static void log_cleanup(void)
{
    if (cycle.is_degenerated)
        return;
    CYCLE_LINE("gc,start", "Concurrent cleanup");
    CYCLE_LINE("gc", "Concurrent cleanup %luM->%luM(%luM) 0.000ms", pause_event.before_bytes >> 20,
               pause_event.after_bytes >> 20, pause_event.capacity_bytes >> 20);
}

static size_t least_garbage(void)
{
    if (gc_flags.collect_every || gc_flags.heuristics == HEURISTICS_AGGRESSIVE)
        return 0;
    size_t usual = regions.bytes / 100 * gc_flags.garbage_percent;
    bool is_scarce = available_in(heap.soft_max_bytes) < heap.soft_max_bytes / 100 * gc_flags.least_free_percent / 2;
    return is_scarce ? size_min(usual, regions.bytes / SCARCE_GARBAGE_DIVISOR) : usual;
}

/* Half of what is free stays so, for the program to use until the cycle ends. */
static uint32_t begin_relocation(void)
{
    uint32_t free = regions.counts[REGION_FREE], beside_reserve = free - (uint32_t)size_min(free, heap.reserve);
    struct relocation plan = {.least_garbage_bytes = least_garbage(),
                              .spare = cycle.is_degenerated ? 0 : beside_reserve / 2};
    plan.destinations[REGION_EDEN] =
        heap.has_generations && gc_flags.max_tenuring_threshold ? REGION_SURVIVOR : REGION_OLD;
    plan.destinations[REGION_SURVIVOR] = REGION_OLD;
    plan.destinations[REGION_OLD] = plan.destinations[REGION_HUMONGOUS] = cycle.is_global ? REGION_OLD : REGION_FREE;
    plan.ages_in_place = heap.has_generations;
    return relocation_begin(&plan);
}

static void final_mark(void)
{
    stop_program(TITLED("Final Mark"));
    snapshot_marker_finish();
    if (!begin_relocation() && !heap.has_generations)
        end_cycle();
    resume_program();
    log_cleanup();
    if (cycle.phase != IDLE)
        enter(EVACUATING, "evacuation");
}

static void init_update(void)
{
    stop_program("Init Update Refs");
    resume_program();
    enter(UPDATING, "update references");
}

static void final_update(void)
{
    stop_program("Final Update Refs");
    end_cycle();
    resume_program();
    log_cleanup();
}

/* A region that is taken meanwhile has clear marks already. */
static bool reset_step(void)
{
    if (cycle.cursor == regions.end)
        return false;
    struct region *region = cycle.cursor++;
    if (is_collected(region)) {
        region_clear_marks(region);
        pause_work.swept_bytes += regions.bytes;
    }
    return true;
}

static bool card_step(void)
{
    if (cycle.cursor == regions.end)
        return false;
    const struct region *region = cycle.cursor++;
    if (region->kind == REGION_OLD || region->kind == REGION_HUMONGOUS)
        pause_work.card_bytes +=
            cards_scan(region->start, region_objects_end(region), CARDS_OF_REGION, marker_add, NULL);
    return true;
}

/* False once the cycle is over. */
static bool step(void)
{
    enum phase phase = cycle.phase;
    if (phase == RESETTING && !reset_step())
        init_mark();
    else if (phase == SCANNING_CARDS && !card_step())
        enter(MARKING, TITLED("marking"));
    else if (phase == MARKING && !snapshot_marker_step())
        final_mark();
    else if (phase == EVACUATING && !relocation_copy_step())
        init_update();
    else if (phase == UPDATING && !relocation_update_step())
        final_update();
    if (!cycle.is_degenerated)
        concurrent_book();
    return cycle.phase != IDLE;
}

static void finish_cycle(void)
{
    concurrent_set_waiting(true);
    while (cycle.phase != IDLE)
        step();
    concurrent_set_waiting(false);
}

/* In stress mode each phase lasts until the next collection, so that the program runs much within it. */
static void advance(void)
{
    if (gc_flags.collect_every)
        return;
    if (cycle.phase == IDLE && !heap.is_crowded) {
        const char *reason = trigger_reason(available_in(heap.soft_max_bytes), heap.soft_max_bytes, wants_global());
        if (reason)
            begin_cycle(wants_global(), "Concurrent GC", reason);
    }
    if (cycle.phase == IDLE)
        return;
    /* Once the copies have their places, the program may have half of the reserve. */
    size_t lent_bytes = heap_is_relocating ? heap.reserve * regions.bytes / 2 : 0;
    pacing_run(available_in(gc_flags.max_heap + lent_bytes), gc_flags.paces ? gc_flags.pacing_millis * 1000000 : 0,
               step);
}

/* Pauses for when that is not enough. */

static void degenerate(const char *cause)
{
    static const char *const titles[] = {
        [IDLE] = "Degenerated GC (Outside of Cycle)", [RESETTING] = "Degenerated GC (Outside of Cycle)",
        [SCANNING_CARDS] = "Degenerated GC (Roots)",  [MARKING] = "Degenerated GC (Mark)",
        [EVACUATING] = "Degenerated GC (Evacuation)", [UPDATING] = "Degenerated GC (Update Refs)"};
    const char *title = titles[cycle.phase];
    concurrent_end_phase();
    cycle.is_degenerated = true;
    log_line(LOG_INFO, "gc", "Trigger: Handle Allocation Failure");
    if (cycle.phase == IDLE)
        begin_cycle(wants_global(), cause, NULL);
    pause_begin(cycle.is_global ? GC_MAJOR : GC_MINOR, title, cause, "memory ran out before a cycle ended");
    finish_cycle();
    pause_end();
    cycle.is_degenerated = false;
}

static void compact(const struct collection_request *request, const char *reason)
{
    finish_cycle();
    pause_begin(GC_FULL, "Full", request->cause, reason);
    heap.bytes_before_cycle = regions_used_bytes();
    region_compactor_run(request);
    EACH_REGION (region)
        if (heap.has_generations)
            bitmap_set_range(MARKS, ref_at(region->start), ref_at(region->top));
    heap.is_crowded = !regions_have_room(request->bytes, heap.reserve);
    heap.young_cycle_failed = false;
    heap.degenerated_run = 0;
    note_end_of_global();
    pause_ends_cycle(0);
    pause_end();
}

static void collect_for_allocation(const struct collection_request *request)
{
    if (gc_flags.degenerates && !heap.is_crowded) {
        degenerate(request->cause);
        if (!cycle.is_global && !regions_have_room(request->bytes, heap.reserve)) {
            heap.young_cycle_failed = true;
            degenerate(request->cause);
        }
        if (!regions_have_room(request->bytes, heap.reserve))
            compact(request, "a degenerated cycle left no room");
        else if (heap.degenerated_run > gc_flags.full_threshold && gc_flags.shenandoah_mode != SHENANDOAH_PASSIVE &&
                 !gc_flags.collect_every)
            compact(request, "too many cycles in a row have degenerated");
    } else {
        compact(request, heap.is_crowded ? "the last compaction left no reserve" : "cycles may not degenerate");
    }
}

static void collect(const struct collection_request *request)
{
    bool may_be_concurrent = gc_flags.shenandoah_mode != SHENANDOAH_PASSIVE;
    if (request->urge == URGE_ALLOCATION && request->bytes) {
        collect_for_allocation(request);
    } else if (request->urge <= URGE_CYCLE && may_be_concurrent) {
        if (cycle.phase == IDLE)
            begin_cycle(request->urge == URGE_CYCLE || wants_global(), request->cause, request->cause);
        for (enum phase phase = cycle.phase; gc_flags.collect_every && cycle.phase == phase;)
            step();
    } else if (request->urge == URGE_WHOLE_HEAP && may_be_concurrent && gc_flags.explicit_is_concurrent) {
        finish_cycle();
        begin_cycle(true, request->cause, "Explicit GC request");
        finish_cycle();
    } else {
        compact(request, "requested");
    }
}

/* Statistics and the log. */

static uint32_t describe(struct heap_pool *pools)
{
    size_t capacity = size_max(regions.capacity, regions.committed) * regions.bytes;
    if (!heap.has_generations) {
        pools[0] = pool_figures(collector->pool, regions_used_bytes(), capacity, gc_flags.max_heap);
        return 1;
    }
    size_t old = (regions_in_use() - regions.counts[REGION_EDEN] - regions.counts[REGION_SURVIVOR]) * regions.bytes;
    pools[0] = pool_figures("Shenandoah Young Gen", young_bytes(), capacity - old, gc_flags.max_heap);
    pools[1] = pool_figures("Shenandoah Old Gen", old_bytes(), old, gc_flags.max_heap);
    return 2;
}

static void log_start(void)
{
    const char *mode = gc_flags.shenandoah_mode == SHENANDOAH_PASSIVE ? "Passive" : "Snapshot-At-The-Beginning (SATB)";
    log_line(LOG_INFO, "gc,init", "Mode: %s", heap.has_generations ? "Generational" : mode);
    log_line(LOG_INFO, "gc,init", "Heap Region Count: %u", regions.count);
    log_line(LOG_INFO, "gc,init", "Heap Region Size: %zuK", regions.bytes >> 10);
}

static void log_spaces(const struct gc_event *event)
{
    (void)event;
    PAUSE_LINE(LOG_INFO, "gc,ergo", "Free: %zuK, Reserve: %zuK", available_in(gc_flags.max_heap) >> 10,
               heap.reserve * regions.bytes >> 10);
}

static void log_exit(void)
{
    EXIT_LINE("Shenandoah Heap");
    EXIT_LINE(" %luK max, %zuK soft max, %ldK committed, %zuK used", gc_flags.max_heap >> 10, heap.soft_max_bytes >> 10,
              heap_statistics().heap.committed >> 10, regions_used_bytes() >> 10);
    EXIT_LINE(" %u x %zuK regions", regions.count, regions.bytes >> 10);
}

/* While a global cycle clears the marks, a new old object is neither marked nor in STARTS. */
static const char *fault_of_slot(jref holder, const jref *slot)
{
    return cycle.phase != IDLE && cycle.is_global ? NULL : remembered_fault(holder, slot);
}

const struct collector shenandoah_collector = {
    .name = "shenandoah",
    .title = "Shenandoah",
    .barriers = {.before_store = snapshot_marker_before_store,
                 .read_weakly = snapshot_marker_keep,
                 .resolve = relocation_resolve},
    .defaults = {"-XX:+ExplicitGCInvokesConcurrent"},
    .managers = {"Shenandoah Pauses", "Shenandoah Cycles"},
    .counts_cycles = true,
    .pool = "Shenandoah",
    .log =
        {.phase_start_tags = "gc,start", .is_terse = true, .start = log_start, .spaces = log_spaces, .exit = log_exit},
    .create = create,
    .allocate = allocate,
    .give_back = regions_give_back,
    .collect = collect,
    .describe = describe,
    .holds = regions_hold,
    .advance = advance,
    .allocate_old = pretenure,
    .fault_of_slot = fault_of_slot,
};
