/* Slides the marked objects of all regions down, without letting one cross the end of a region.
 *
 * Invariants:
 * - Sources are dealt with in the order of their addresses, and each opens at most as many regions as it has. So no
 *   object moves up, and none lands on one that has yet to move.
 * - Objects that start in one word of MARKS stay together. */
#include "vm/gc/trace/region_compactor.h"

#include "vm/gc/log.h"
#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/trace/forwarding.h"
#include "vm/gc/trace/marker.h"

/* What a region is to be afterwards. */
struct future {
    uintptr_t top;
    enum region_kind kind;
};

#define FUTURES REGIONS_SPARE_TABLE(struct future)

struct placement {
    uint32_t opened;
    struct future *filling;
    uintptr_t end; /* of that region */
};

static struct region *open_region(struct placement *plan, enum region_kind kind)
{
    struct region *region = &regions.all[plan->opened];
    region_clean(region);
    FUTURES[plan->opened++] = (struct future){region->start, kind};
    return region;
}

static bool fits(const struct placement *plan, jref words)
{
    return plan->filling && plan->filling->top + (size_t)words * OBJECT_ALIGNMENT <= plan->end;
}

static jref place(struct placement *plan, jref words)
{
    if (!fits(plan, words)) {
        plan->filling = &FUTURES[plan->opened];
        plan->end = region_end(open_region(plan, REGION_OLD));
    }
    jref destination = ref_at(plan->filling->top);
    plan->filling->top += (size_t)words * OBJECT_ALIGNMENT;
    return destination;
}

/* For a chunk that does not fit as a whole. */
static void place_by_words(struct placement *plan, uint32_t chunk)
{
    jref end = (chunk + 1) * CHUNK_REFS;
    for (jref object = forwarding_first_in(chunk, end); object < end;) {
        jref first = object, words = 0;
        while (object < bitmap_next_word(first)) {
            jref past = forwarding_past(object);
            words += past - object;
            object = bitmap_find(MARKS, true, past, end);
        }
        RANKS[first / BITMAP_WORD_BITS] = place(plan, words) - forwarding_marks_before(first);
    }
}

static void place_humongous(struct placement *plan, jref object)
{
    uintptr_t start = regions.all[plan->opened].start, end = start + object_size(object);
    RANKS[object / BITMAP_WORD_BITS] = ref_at(start);
    for (uintptr_t at = start; at < end; at += regions.bytes) {
        open_region(plan, at == start ? REGION_HUMONGOUS : REGION_CONTINUED);
        FUTURES[plan->opened - 1].top = size_min(end, at + regions.bytes);
    }
}

static void place_region(struct placement *plan, const struct region *region)
{
    if (region->kind == REGION_HUMONGOUS && bitmap_test(MARKS, ref_at(region->start)))
        place_humongous(plan, ref_at(region->start));
    if (region->kind >= REGION_HUMONGOUS)
        return;
    EACH_CHUNK_OF (chunk, region)
        if (LIVE_WORDS[chunk] && fits(plan, LIVE_WORDS[chunk]))
            forwarding_assign_chunk(chunk, place(plan, LIVE_WORDS[chunk]));
        else if (LIVE_WORDS[chunk])
            place_by_words(plan, chunk);
}

static inline void update(jref *slot, void *context)
{
    (void)context;
    if (*slot)
        *slot = forwarding_destination(*slot);
}

static void move_region(const struct region *region)
{
    jref end = ref_at(region->top);
    memset(STARTS + ref_at(region->start) / BITMAP_WORD_BITS, 0, regions.bytes / OBJECT_ALIGNMENT / 8);
    if (region->kind == REGION_CONTINUED)
        return;
    for (jref object = ref_at(region->start); (object = bitmap_find(MARKS, true, object, end)) < end;) {
        size_t bytes = object_size(object);
        jref destination = forwarding_destination(object);
        model_visit(object, FOLLOW_ALL, update, NULL);
        if (destination != object) {
            memmove(object_at(destination), object_at(object), bytes);
            pause_work.copied_bytes += bytes;
        }
        bitmap_set(STARTS, destination);
        pause_work.compacted_bytes += bytes;
        pause_work.compacted_objects++;
        pause_work.updated_objects++;
        object += (jref)(bytes / OBJECT_ALIGNMENT);
    }
}

static void settle_regions(const struct placement *plan)
{
    for (struct region *region = regions.end; region-- > regions.all + plan->opened;)
        if (region->kind != REGION_FREE)
            region_free(region);
    for (uint32_t i = 0; i < plan->opened; i++) {
        struct region *region = &regions.all[i];
        heap_range_poison(FUTURES[i].top, region->top);
        region_become(region, FUTURES[i].kind, FUTURES[i].top);
        region->mark_top = region->start;
        region->born = pause_number();
        region->tracking = UNTRACKED;
        region->remembered_cards = 0;
        region->is_settled = true;
        region_clear_marks(region);
        cards_fill(region->start, region_end(region), 0);
    }
    regions.filling[REGION_OLD] = plan->filling ? &regions.all[plan->filling - FUTURES] : NULL;
}

void region_compactor_mark(const struct collection_request *request)
{
    EACH_REGION (region)
        if (region->kind != REGION_FREE) {
            region_clear_marks(region);
            region->mark_top = region->top;
        }
    marker_begin(regions.range,
                 MARK_UNLOADS | MARK_COUNTS | (request->urge == URGE_LAST_RESORT ? MARK_CLEARS_SOFT : 0));
    marker_finish();
}

void region_compactor_run(const struct collection_request *request)
{
    gc_log_phase(PHASE_MARK);
    region_compactor_mark(request);

    gc_log_phase(PHASE_ADDRESSES);
    arena_use(FUTURES, regions.count * sizeof *FUTURES);
    struct placement plan = {0};
    EACH_REGION (region)
        place_region(&plan, region);

    gc_log_phase(PHASE_POINTERS);
    model_visit_roots(false, update, NULL);
    references_visit_table(update, NULL);

    gc_log_phase(PHASE_MOVE);
    EACH_REGION (region)
        if (region->kind != REGION_FREE)
            move_region(region);
    settle_regions(&plan);
    gc_log_phase(PHASE_NONE);
}
