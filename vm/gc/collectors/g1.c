/* g1: HotSpot's Garbage-First collector (Detlefs, Flood, Heller and Printezis, 2004).
 *
 * Each pause evacuates the young regions. When the old ones hold enough, one of these pauses begins a cycle: marking by
 * a snapshot, a remark that picks the regions worth evacuating, a walk that builds their remembered sets, and a cleanup
 * that frees the empty ones. Mixed collections then take the candidates, the most rewarding first, as many at a time as
 * the pause goal allows. A cycle that is late paces the program. If a pause leaves no room even so, the heap is
 * compacted, which abandons the cycle.
 *
 * Invariants:
 * - Outside a pause, an old slot that refers to a young object is on a dirty card.
 * - STARTS has the old objects that are not known to be dead. The walk takes the dead ones out before any old region is
 *   freed, so no card leads to a dangling reference.
 * - No old object moves during a cycle, and between cycles no mark is set. */
#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/log.h"
#include "vm/gc/marking_schedule.h"
#include "vm/gc/pause.h"
#include "vm/gc/pause_goal.h"
#include "vm/gc/policy.h"
#include "vm/gc/spaces/remembered_sets.h"
#include "vm/gc/trace/marker.h"
#include "vm/gc/trace/region_compactor.h"
#include "vm/gc/trace/snapshot_marker.h"

/* The last is how often HotSpot lets pauses be too dear before it grows. */
enum { LEAST_REGION_BYTES = 1 << 20, GROWTH_PERCENT = 20, DEAR_PAUSES = 4 };

enum phase { IDLE, SCANNING_SURVIVORS, MARKING, REBUILDING, CLEARING };
enum mixing { NOT_MIXED, PREPARING_MIXED, MIXED };

static struct {
    enum phase phase;
    struct region *cursor;
    const char *reason; /* for the next pause to begin one, or NULL */
} cycle MACHINE_STATE;

static struct {
    uint32_t eden_regions, survivor_regions, tenuring_threshold;
    uint32_t counts_before[REGION_KINDS];
    enum mixing mixing;
    struct candidates candidates;
    uint64_t last_program_nanos;
    uint32_t dear_pauses;
} plan MACHINE_STATE;

static uint32_t least_old_regions(void)
{
    return (uint32_t)((plan.candidates.count + gc_flags.mixed_count - 1) / gc_flags.mixed_count);
}

static void plan_eden(size_t policy_bytes)
{
    pause_goal_expect_tracking(cycle.phase == MARKING || cycle.phase == REBUILDING || plan.mixing != NOT_MIXED);
    uint32_t room = (uint32_t)size_max(regions.counts[REGION_FREE] - regions.counts[REGION_FREE] / 10, 1);
    uint32_t eden = policy_bytes ? regions_needed_for(policy_bytes)
                                 : pause_goal_eden(&plan.candidates, plan.mixing == MIXED ? least_old_regions() : 0);
    plan.eden_regions = (uint32_t)size_min(eden, room);
    size_t young = plan.eden_regions + regions.counts[REGION_SURVIVOR];
    plan.survivor_regions = (uint32_t)((young + gc_flags.survivor_ratio - 1) / gc_flags.survivor_ratio);
}

static void create(void)
{
    regions_create(gc_flags.g1_region_bytes, LEAST_REGION_BYTES);
    gc_flags.g1_region_bytes = regions.bytes;
    plan.tenuring_threshold = (uint32_t)gc_flags.max_tenuring_threshold;
    pause_goal_create();
    plan_eden(0);
}

static bool wants_cycle(size_t more_bytes)
{
    size_t young_bytes = (plan.eden_regions + plan.survivor_regions) * regions.bytes;
    return cycle.phase == IDLE && plan.mixing == NOT_MIXED && !policy_begins_cycles() &&
           (marking_schedule_is_due(more_bytes, young_bytes) || gc_flags.collect_every);
}

/* Allocation. */

static struct extent allocate_old(size_t bytes)
{
    struct extent taken = regions_allocate(REGION_OLD, bytes, bytes, 0);
    if (!taken.start)
        return NO_EXTENT;
    bitmap_set(STARTS, ref_at(taken.start));
    if (regions_is_humongous(bytes))
        remembered_reset(region_of(taken.start), TRACKED);
    return taken;
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    if (regions_is_humongous(least))
        return !collected && wants_cycle(least) ? NO_EXTENT : allocate_old(least);
    bool may_grow = collected || regions.counts[REGION_EDEN] < plan.eden_regions;
    struct extent taken = regions_allocate(REGION_EDEN, least, most, may_grow ? 0 : regions.count);
    /* After a compaction, the end of the last old region may be all that is left. */
    bool is_all_old = regions_old_bytes() == gc_flags.max_heap;
    return taken.start || !is_all_old ? taken : allocate_old(least);
}

static struct extent pretenure(size_t bytes)
{
    /* Only a pause can begin a cycle, and only a full Eden brings one about. */
    return wants_cycle(bytes) || regions.counts[REGION_FREE] <= plan.eden_regions ? NO_EXTENT : allocate_old(bytes);
}

/* The cycle. */

static void log_end_of_cycle(void)
{
    CYCLE_LINE("gc", "Concurrent Mark Cycle " MILLIS, AS_MILLIS(concurrent_duration()));
}

static void enter(enum phase phase)
{
    static const char *const names[] = {[SCANNING_SURVIVORS] = "Scan Root Regions",
                                        [MARKING] = "Mark From Roots",
                                        [REBUILDING] = "Rebuild Remembered Sets",
                                        [CLEARING] = "Cleanup for Next Mark"};
    concurrent_end_phase();
    if (phase == MARKING)
        CYCLE_LINE("gc,marking", "Concurrent Mark");
    if (phase == IDLE)
        log_end_of_cycle();
    else
        concurrent_begin_phase(names[phase]);
    cycle.phase = phase;
    cycle.cursor = regions.all;
}

static void drop_candidates(void)
{
    for (; plan.candidates.taken < plan.candidates.count; plan.candidates.taken++)
        remembered_reset(plan.candidates.items[plan.candidates.taken].region, UNTRACKED);
    plan.mixing = NOT_MIXED;
}

/* In the pause that begins it. The survivors count as live, and are scanned before they can move again. */
static void begin_marking(void)
{
    snapshot_marker_begin(true);
    EACH_REGION (region)
        if (region->kind == REGION_SURVIVOR) {
            bitmap_set_range(MARKS, ref_at(region->start), ref_at(region->top));
            region->mark_top = region->start;
        }
    cycle.reason = NULL;
}

static void scan_survivors(const struct region *region)
{
    for (uintptr_t at = region->start; at < region->top; at += object_size(ref_at(at))) {
        model_note_class(ref_at(at));
        model_visit(ref_at(at), FOLLOW_KEPT, marker_add, NULL);
    }
    pause_work.scanned_bytes += region_used(region);
}

static bool is_sparse(size_t live_bytes)
{
    return live_bytes < regions.bytes / 100 * gc_flags.live_threshold_percent || gc_flags.collect_every;
}

static void remark(void)
{
    concurrent_end_phase();
    /* HotSpot 17 has this line after the pause, which makes GCToolKit lose the cleanup. */
    CYCLE_LINE("gc,marking", "Concurrent Mark " MILLIS, AS_MILLIS(concurrent_duration()));
    pause_begin_in_cycle(GC_MAJOR, "Remark", "No GC", "concurrent marking is done");
    snapshot_marker_finish();
    plan.candidates = candidates_begin();
    EACH_REGION (region) {
        size_t live = region->kind >= REGION_OLD ? region_live_bytes(region) : 0;
        if (live && region->kind == REGION_OLD && region != regions.filling[REGION_OLD])
            candidates_offer(&plan.candidates, region, live,
                             is_sparse(live) ? (double)regions.bytes / (double)live : 0);
        if (live && region->kind == REGION_HUMONGOUS && !region->tracking && model_is_leaf(ref_at(region->start)))
            remembered_reset(region, BEING_REBUILT);
    }
    for (uint32_t i = 0; i < plan.candidates.count; i++)
        remembered_reset(plan.candidates.items[i].region, BEING_REBUILT);
    pause_end();
    enter(REBUILDING);
}

static inline void rebuild_slot(jref *slot, void *context)
{
    (void)context;
    struct region *region = *slot ? region_of(address_of(*slot)) : NULL;
    if (region && region->tracking == BEING_REBUILT)
        remembered_add(region, slot);
}

static void scrub_and_rebuild(const struct region *region)
{
    jref start = ref_at(region->start), marked = ref_at(region->mark_top), end = ref_at(region->top);
    for (jref word = start; word < marked; word += BITMAP_WORD_BITS)
        STARTS[word / BITMAP_WORD_BITS] &= MARKS[word / BITMAP_WORD_BITS] | ~bitmap_first_mask(word, marked);
    pause_work.swept_bytes += region_used(region);
    for (jref object = start; (object = bitmap_find(STARTS, true, object, end)) < end; object++) {
        model_visit(object, FOLLOW_ALL, rebuild_slot, NULL);
        pause_work.updated_objects++;
        pause_work.scanned_bytes += model_is_leaf(object) ? ARRAY_HEADER_BYTES : object_size(object);
    }
}

/* The last ones are left, if all that they would free is little. */
static void order_candidates(void)
{
    struct candidates *all = &plan.candidates;
    uint32_t kept = 0;
    for (const struct candidate *each = all->items; each < all->items + all->count; each++) {
        if (each->region->tracking != TRACKED)
            continue;
        double freed = (double)(regions.bytes - each->live_bytes);
        all->items[kept] = *each;
        if (!policy_ranks_regions())
            all->items[kept].priority = freed / (1 + pause_goal_cost_of(each->region, each->live_bytes));
        kept++;
    }
    all->count = kept;
    candidates_sort(all);
    size_t waste = gc_flags.collect_every ? 0 : regions.capacity * regions.bytes / 100 * gc_flags.waste_percent;
    while (all->count && !policy_ranks_regions() && regions.bytes - all->items[all->count - 1].live_bytes < waste) {
        waste -= regions.bytes - all->items[--all->count].live_bytes;
        remembered_reset(all->items[all->count].region, UNTRACKED);
    }
}

static void resize(size_t before_bytes)
{
    regions_resize(policy_capacity(before_bytes, regions_used_bytes(), regions.capacity * regions.bytes));
}

static void cleanup(void)
{
    concurrent_end_phase();
    pause_begin_in_cycle(GC_MAJOR, "Cleanup", "No GC", "the remembered sets are rebuilt");
    size_t before = regions_used_bytes();
    EACH_REGION (region)
        if ((region->kind == REGION_OLD || region->kind == REGION_HUMONGOUS) && !region_live_bytes(region))
            region_free(region);
        else if (region->tracking == BEING_REBUILT)
            region->tracking = TRACKED;
    order_candidates();
    plan.mixing = plan.candidates.count ? PREPARING_MIXED : NOT_MIXED;
    marking_schedule_end();
    resize(before);
    pause_end();
    enter(CLEARING);
}

static void step_over(const struct region *region)
{
    if (cycle.phase == SCANNING_SURVIVORS && region->kind == REGION_SURVIVOR) {
        scan_survivors(region);
    } else if (cycle.phase == REBUILDING && (region->kind == REGION_OLD || region->kind == REGION_HUMONGOUS)) {
        scrub_and_rebuild(region);
    } else if (cycle.phase == CLEARING && region->kind != REGION_FREE) {
        region_clear_marks(region);
        pause_work.swept_bytes += regions.bytes;
    }
}

/* False once the cycle is over. */
static bool step(void)
{
    bool goes_on = cycle.phase == MARKING ? snapshot_marker_step() : cycle.cursor < regions.end;
    if (goes_on && cycle.phase != MARKING)
        step_over(cycle.cursor++);
    concurrent_book();
    if (goes_on)
        return true;
    if (cycle.phase == MARKING)
        remark();
    else if (cycle.phase == REBUILDING)
        cleanup();
    else
        enter(cycle.phase == CLEARING ? IDLE : MARKING);
    return cycle.phase != IDLE;
}

static void finish_phase(enum phase phase)
{
    while (cycle.phase == phase && phase != IDLE)
        step();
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
    if (cycle.phase != IDLE && !gc_flags.collect_every)
        marking_schedule_run(step);
}

/* Pauses. */

static void grow_if_dear(uint64_t program_nanos)
{
    double share = (double)pause_nanos_so_far() / (double)(pause_nanos_so_far() + program_nanos);
    double allowed = 1 / (1 + (double)gc_flags.time_ratio);
    /* A heap that is far from its limit grows more readily. */
    if (regions.capacity < regions.count / 2)
        allowed *= 2.0 * regions.capacity / regions.count;
    if (policy_sets_capacity() || share < allowed || share < 0.01 || ++plan.dear_pauses % DEAR_PAUSES)
        return;
    size_t more = size_clamp((size_t)(regions.count - regions.capacity) * GROWTH_PERCENT / 100, 1, regions.capacity);
    regions_resize((regions.capacity + more) * regions.bytes);
}

static void plan_next(const struct evacuation *done, size_t eden_bytes, size_t survivor_bytes)
{
    uint64_t program_nanos = costs_program_nanos() - plan.last_program_nanos;
    plan.last_program_nanos = costs_program_nanos();
    marking_schedule_note_pause(!done->old_count);
    pause_goal_learn(done, eden_bytes, survivor_bytes);
    grow_if_dear(program_nanos);
    if (plan.mixing != NOT_MIXED)
        plan.mixing = plan.candidates.taken < plan.candidates.count ? MIXED : NOT_MIXED;
    size_t survived = done->bytes_from[REGION_EDEN] + done->bytes_from[REGION_SURVIVOR];
    plan_eden(policy_nursery(plan.eden_regions * regions.bytes, gc_flags.max_heap, survived));
    plan.tenuring_threshold =
        policy_tenuring_threshold(done->bytes_by_age, plan.survivor_regions * regions.bytes, THRESHOLD_BY_TARGET);
}

/* A candidate's remembered set may have overflowed since the cleanup. */
static void choose_old_regions(struct evacuation *task)
{
    struct candidates *all = &plan.candidates;
    uint32_t kept = all->taken;
    for (uint32_t i = all->taken; i < all->count; i++)
        if (all->items[i].region->tracking == TRACKED)
            all->items[kept++] = all->items[i];
    all->count = kept;
    task->old = all->items + all->taken;
    task->old_count = pause_goal_old(all);
    all->taken += task->old_count;
}

static void begin_pause(enum gc_scope scope, const char *title, const char *cause, const char *reason)
{
    memcpy(plan.counts_before, regions.counts, sizeof plan.counts_before);
    pause_begin(scope, title, cause, reason);
}

static void evacuate(const char *cause)
{
    finish_phase(SCANNING_SURVIVORS);
    bool begins_cycle = cycle.reason;
    struct evacuation task = {.tenuring_threshold = plan.tenuring_threshold, .survivor_regions = plan.survivor_regions};
    if (begins_cycle) {
        drop_candidates();
        begin_pause(GC_MINOR, "Young (Concurrent Start)", cause, cycle.reason);
    } else if (plan.mixing == MIXED) {
        choose_old_regions(&task);
        begin_pause(GC_MINOR, "Young (Mixed)", cause, "the last cycle left old regions to evacuate");
    } else if (plan.mixing == PREPARING_MIXED) {
        begin_pause(GC_MINOR, "Young (Prepare Mixed)", cause, "Eden was not sized for a mixed collection");
    } else {
        begin_pause(GC_MINOR, "Young (Normal)", cause, "no old region is ready to be evacuated");
    }
    size_t eden_bytes = regions.used[REGION_EDEN], survivor_bytes = regions.used[REGION_SURVIVOR];
    evacuator_run(&task);
    pause_event.tenuring_threshold = task.tenuring_threshold;
    pause_event.promotion_failed = task.failed;
    if (begins_cycle)
        begin_marking();
    plan_next(&task, eden_bytes, survivor_bytes);
    pause_end();
    if (begins_cycle) {
        concurrent_begin_cycle();
        marking_schedule_begin();
        CYCLE_LINE("gc", "Concurrent Mark Cycle");
        enter(SCANNING_SURVIVORS);
    } else if (wants_cycle(0)) {
        cycle.reason = "the old regions reached the initiating occupancy";
    }
}

static void log_abort(void)
{
    if (cycle.phase == IDLE)
        return;
    concurrent_end_phase();
    if (cycle.phase == MARKING)
        CYCLE_LINE("gc,marking", "Concurrent Mark Abort");
    log_end_of_cycle();
}

static void compact(const struct collection_request *request, const char *reason)
{
    log_abort();
    snapshot_marker_abandon();
    cycle.phase = IDLE;
    begin_pause(GC_FULL, "Full", request->bytes ? "G1 Compaction Pause" : request->cause, reason);
    drop_candidates();
    cycle.reason = NULL;
    size_t before = regions_used_bytes();
    region_compactor_run(request);
    resize(before);
    marking_schedule_note_pause(false);
    plan_eden(0);
    pause_end();
}

static void begin_cycle(const char *cause)
{
    cycle.reason = "requested";
    evacuate(cause);
}

static void collect_for_allocation(const struct collection_request *request)
{
    if (gc_flags.collect_every) {
        finish_phase(SCANNING_SURVIVORS);
        finish_phase(cycle.phase);
    }
    bool is_humongous = regions_is_humongous(request->bytes);
    if (is_humongous ? wants_cycle(request->bytes) : gc_flags.collect_every && wants_cycle(0))
        cycle.reason = is_humongous ? "a humongous object would pass the initiating occupancy" : "stress";
    evacuate(is_humongous ? "G1 Humongous Allocation" : request->bytes ? "G1 Evacuation Pause" : request->cause);
    if (!regions_have_room(request->bytes, 0))
        compact(request, "the evacuation left no room");
}

static void collect(const struct collection_request *request)
{
    if (request->urge == URGE_ALLOCATION) {
        collect_for_allocation(request);
    } else if (request->urge == URGE_CYCLE) {
        if (cycle.phase == IDLE)
            begin_cycle(request->cause);
    } else if (request->urge == URGE_WHOLE_HEAP && gc_flags.explicit_is_concurrent) {
        finish_cycle();
        begin_cycle(request->cause);
        finish_cycle();
    } else {
        compact(request, "requested");
    }
}

/* Statistics and the log. */

static uint32_t describe(struct heap_pool *pools)
{
    size_t free = regions.capacity - regions_in_use(), eden = regions.counts[REGION_EDEN];
    eden += size_min(plan.eden_regions - size_min(plan.eden_regions, eden), free);
    size_t survivors = regions.counts[REGION_SURVIVOR],
           young_used = regions.used[REGION_EDEN] + regions.used[REGION_SURVIVOR];
    pools[0] = pool_figures("G1 Eden Space", regions.used[REGION_EDEN], eden * regions.bytes, SIZE_MAX);
    pools[1] = pool_figures("G1 Survivor Space", regions.used[REGION_SURVIVOR], survivors * regions.bytes, SIZE_MAX);
    pools[2] = pool_figures("G1 Old Gen", regions_used_bytes() - young_used,
                            (regions.capacity - eden - survivors) * regions.bytes, gc_flags.max_heap);
    return 3;
}

static struct young_layout young_layout(void)
{
    return (struct young_layout){.initial_bytes = pause_goal_least_young() * regions.bytes,
                                 .most_bytes = pause_goal_most_young() * regions.bytes,
                                 .occupied_survivor = 1};
}

static void log_start(void)
{
    bool is_small = regions.bytes < 1 << 20;
    log_line(LOG_INFO, "gc,init", "Heap Region Size: %zu%c", regions.bytes >> (is_small ? 10 : 20),
             is_small ? 'K' : 'M');
}

static void log_tenths(const char *phase, uint64_t nanos)
{
    PAUSE_LINE(LOG_INFO, "gc,phases", "  %s: %lu.%lums", phase, nanos / 1000000, nanos / 100000 % 10);
}

static void log_spaces(const struct gc_event *event)
{
    if (event->promotion_failed)
        PAUSE_LINE(LOG_INFO, "gc", "To-space exhausted");
    if (event->scope == GC_MINOR) {
        uint64_t copying = event->modelled_nanos - costs_nanos_of(&(struct gc_work){.pauses = 1});
        log_tenths("Pre Evacuate Collection Set", 0);
        log_tenths("Merge Heap Roots", 0);
        log_tenths("Evacuate Collection Set", copying);
        log_tenths("Post Evacuate Collection Set", 0);
        log_tenths("Other", event->modelled_nanos - copying);
    }
    const uint32_t *before = plan.counts_before, *after = regions.counts;
    PAUSE_LINE(LOG_INFO, "gc,heap", "Eden regions: %u->0(%u)", before[REGION_EDEN], plan.eden_regions);
    PAUSE_LINE(LOG_INFO, "gc,heap", "Survivor regions: %u->%u(%u)", before[REGION_SURVIVOR], after[REGION_SURVIVOR],
               (uint32_t)size_max(plan.survivor_regions, after[REGION_SURVIVOR]));
    PAUSE_LINE(LOG_INFO, "gc,heap", "Old regions: %u->%u", before[REGION_OLD], after[REGION_OLD]);
    PAUSE_LINE(LOG_INFO, "gc,heap", "Archive regions: 0->0");
    PAUSE_LINE(LOG_INFO, "gc,heap", "Humongous regions: %u->%u", before[REGION_HUMONGOUS] + before[REGION_CONTINUED],
               after[REGION_HUMONGOUS] + after[REGION_CONTINUED]);
}

static void log_exit(void)
{
    size_t kilobytes = regions.bytes >> 10, survivors = regions.counts[REGION_SURVIVOR];
    size_t young = regions.counts[REGION_EDEN] + survivors;
    EXIT_LINE(" garbage-first heap   total %zuK, used %zuK", regions.capacity * kilobytes, regions_used_bytes() >> 10);
    EXIT_LINE("  region size %zuK, %zu young (%zuK), %zu survivors (%zuK)", kilobytes, young, young * kilobytes,
              survivors, survivors * kilobytes);
}

const struct collector g1_collector = {
    .name = "g1",
    .title = "G1",
    .barriers = {.marks_cards = true,
                 .before_store = snapshot_marker_before_store,
                 .read_weakly = snapshot_marker_keep},
    .defaults = {"-XX:MaxGCPauseMillis=200", "-XX:GCTimeRatio=12"},
    .managers = {"G1 Young Generation", "G1 Concurrent GC", "G1 Old Generation"},
    .log = {.compaction_phases = {"Phase 1: Mark live objects", "Phase 2: Prepare for compaction",
                                  "Phase 3: Adjust pointers", "Phase 4: Compact heap"},
            .phase_start_tags = "gc,marking",
            .phase_end_tags = "gc,marking",
            .start = log_start,
            .spaces = log_spaces,
            .abort = log_abort,
            .exit = log_exit},
    .create = create,
    .allocate = allocate,
    .give_back = regions_give_back,
    .collect = collect,
    .describe = describe,
    .holds = regions_hold,
    .advance = advance,
    .allocate_old = pretenure,
    .fault_of_slot = remembered_fault,
    .young_layout = young_layout,
};
