/* Relocation with every destination fixed in advance, as in Kermany and Petrank's Compressor (2006).
 *
 * The pause reserves room for each chunk's live objects. An object is copied there by whoever first needs it: a load,
 * an observer or the collector. That changes nothing but a bit in its old header, so all that follows is the same
 * whoever came first, and no copy can fail for want of room.
 *
 * Invariants:
 * - No root leads to an old place, and no load gives one. So only the new place of an object is ever written.
 * - A copy is marked, and its slots may lead to old places until the update has passed it.
 * - The marks of the chosen regions do not change until relocation_end. */
#include "vm/gc/trace/relocation.h"

#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/trace/forwarding.h"

/* In BARRIER_CHUNKS. */
enum { CHUNK_STAYS, CHUNK_RESERVED, CHUNK_ASSIGNED };

static struct {
    struct candidates chosen; /* `taken` counts those that have been copied */
    struct region *cursor;    /* of the update */
} run MACHINE_STATE;

static bool is_chosen(const struct region *region)
{
    return BARRIER_CHUNKS[ref_at(region->start) / CHUNK_REFS] != CHUNK_STAYS;
}

static void watch(const struct region *region, uint8_t state)
{
    memset(BARRIER_CHUNKS + ref_at(region->start) / CHUNK_REFS, state, regions.bytes / CHUNK_BYTES);
}

jref relocation_resolve(jref object)
{
    uint32_t chunk = object / CHUNK_REFS;
    if (BARRIER_CHUNKS[chunk] == CHUNK_RESERVED) {
        BARRIER_CHUNKS[chunk] = CHUNK_ASSIGNED;
        region_clean(region_of(address_of(DESTINATIONS[chunk])));
        forwarding_assign_chunk(chunk, DESTINATIONS[chunk]);
    }
    jref copy = forwarding_destination(object);
    if (!(*header_bits(object) & HEADER_FORWARDED)) {
        size_t bytes = object_size(object);
        model_copy(address_of(copy), address_of(object), bytes);
        bitmap_set_range(MARKS, copy, copy + (jref)(bytes / OBJECT_ALIGNMENT));
        *header_bits(object) |= HEADER_FORWARDED;
    }
    return copy;
}

/* It needs at most one new region. */
static void reserve_for(const struct region *region, enum region_kind kind)
{
    EACH_CHUNK_OF (chunk, region) {
        size_t bytes = (size_t)LIVE_WORDS[chunk] * OBJECT_ALIGNMENT;
        if (!bytes)
            continue;
        uintptr_t destination = regions_reserve(kind, bytes, bytes, 0).start;
        DESTINATIONS[chunk] = ref_at(destination);
        region_of(destination)->is_settled = false;
        pause_event.promoted_bytes += barriers.marks_cards && region_is_young(region) && kind == REGION_OLD ? bytes : 0;
    }
    watch(region, CHUNK_RESERVED);
}

/* What was allocated during the marking has no count for each chunk, and is all live anyway. */
static void offer_regions(const struct relocation *plan)
{
    run.chosen = candidates_begin();
    EACH_REGION (region) {
        if (region->kind == REGION_CONTINUED || !plan->destinations[region->kind])
            continue;
        size_t live = region_live_bytes(region), garbage = regions.bytes - live;
        region->is_settled = false;
        if (!live)
            region_free(region);
        else if (region->kind != REGION_HUMONGOUS && region->top == region->mark_top)
            candidates_offer(&run.chosen, region, live,
                             garbage >= plan->least_garbage_bytes ? 1.0 + (double)garbage : 0);
    }
    candidates_sort(&run.chosen);
}

/* Only those that were there when the marking began, and have not been added to. */
static void age_in_place(const struct relocation *plan)
{
    EACH_REGION (region)
        if (region_is_young(region) && region->top == region->mark_top && !is_chosen(region)) {
            region_become(region, plan->destinations[region->kind], region->top);
            pause_event.promoted_bytes += region->kind == REGION_OLD ? region_live_bytes(region) : 0;
        }
}

static void resolve_root(jref *slot, void *context)
{
    (void)context;
    heap_heal(slot);
}

uint32_t relocation_begin(const struct relocation *plan)
{
    offer_regions(plan);
    for (enum region_kind kind = REGION_EDEN; kind <= REGION_OLD; kind++)
        if (plan->destinations[kind] && regions.filling[kind] &&
            regions.filling[kind]->top == regions.filling[kind]->mark_top)
            regions.filling[kind] = NULL;
    uint32_t count = 0;
    for (; count < run.chosen.count && regions.counts[REGION_FREE] > plan->spare; count++)
        reserve_for(run.chosen.items[count].region, plan->destinations[run.chosen.items[count].region->kind]);
    run.chosen.count = count;
    if (plan->ages_in_place)
        age_in_place(plan);
    run.cursor = regions.all;
    heap_is_relocating = true;
    if (count) {
        model_visit_roots(false, resolve_root, NULL);
        references_visit_table(resolve_root, NULL);
    }
    return count;
}

bool relocation_copy_step(void)
{
    if (run.chosen.taken == run.chosen.count)
        return false;
    const struct candidate *next = &run.chosen.items[run.chosen.taken++];
    jref object = ref_at(next->region->start), end = ref_at(next->region->top);
    for (; (object = bitmap_find(MARKS, true, object, end)) < end; object = forwarding_past(object)) {
        relocation_resolve(object);
        pause_work.relocated_objects++;
    }
    pause_work.copied_bytes += next->live_bytes;
    return true;
}

static inline void update(jref *slot, void *context)
{
    (void)context;
    if (BARRIER_CHUNKS[*slot / CHUNK_REFS])
        *slot = forwarding_destination(*slot);
}

static inline void update_and_remember(jref *slot, void *context)
{
    update(slot, context);
    if (*slot && region_is_young(region_of(address_of(*slot))))
        *heap_card(slot) = CARD_DIRTY;
}

ALWAYS_INLINE void walk(const struct region *region, bool settles)
{
    jref object = ref_at(region->start), end = ref_at(region->top);
    for (; (object = bitmap_find(MARKS, true, object, end)) < end; object = forwarding_past(object)) {
        model_visit(object, FOLLOW_ALL, settles ? update_and_remember : update, NULL);
        if (settles)
            bitmap_set(STARTS, object);
        pause_work.updated_objects++;
        pause_work.scanned_bytes += model_is_leaf(object) ? ARRAY_HEADER_BYTES : object_size(object);
    }
}

static void update_old(struct region *region)
{
    if (region->is_settled) {
        pause_work.card_bytes += cards_scan(region->start, region_objects_end(region), CARDS_CLEAN | CARDS_OF_REGION,
                                            update_and_remember, NULL);
        return;
    }
    region->is_settled = true;
    bitmap_clear_range(STARTS, ref_at(region->start), ref_at(region->top));
    cards_fill(region->start, region_objects_end(region), 0);
    walk(region, true);
}

bool relocation_update_step(void)
{
    if (run.cursor == regions.end)
        return false;
    struct region *region = run.cursor++;
    if (region->kind == REGION_FREE || region->kind == REGION_CONTINUED || is_chosen(region))
        return true;
    if (barriers.marks_cards && !region_is_young(region))
        update_old(region);
    else
        walk(region, false);
    return true;
}

void relocation_end(void)
{
    heap_is_relocating = false;
    for (uint32_t i = 0; i < run.chosen.count; i++) {
        watch(run.chosen.items[i].region, CHUNK_STAYS);
        region_free(run.chosen.items[i].region);
    }
}
