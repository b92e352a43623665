/* The evacuator traces as the scavenger does, but looks each reference up in a table of the regions' fates.
 *
 * Invariants:
 * - Every old slot that refers into a condemned region is on a dirty card, once the remembered sets are moved there.
 * - Cards are cleaned as they are scanned. Each old slot that is updated or scanned is then remembered again: on its
 *   card if it refers to a young object, or in the set of a tracked region.
 * - An object that finds no room is forwarded to itself and scanned in place, so the trace always finishes. */
#include "vm/gc/trace/evacuator.h"

#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/remembered_sets.h"
#include "vm/gc/trace/stranding.h"
#include "vm/gc/trace/work_stack.h"

/* An array that more cards refer to is hardly ever dead, so they are not worth scanning. */
enum { PREFETCH_DEPTH = 16, MOST_CARDS_OF_A_SUSPECT = 64 };

enum fate {
    FATE_NONE, /* old, and null too */
    FATE_TRACKED,
    FATE_SUSPECT, /* a humongous array that is freed unless it is reached */
    FATE_SURVIVOR,
    FATE_CONDEMNED, /* plus the region's kind */
};

/* For each region's worth of addresses from 0 on. */
#define FATES (REGIONS_SPARE_TABLE(uint8_t) + (1 << 29))

static struct {
    struct evacuation *task;
    uint32_t shift;
    struct extent room[REGION_KINDS]; /* the rest of the region that is being filled */
    uint32_t survivor_regions;
    size_t copied_bytes, copied_objects;
    struct recent_stretches recent;
} run MACHINE_STATE;

static struct work_stack gray MACHINE_STATE = WORK_STACK_AT(STACK_COPYING);
static struct work_stack stranded MACHINE_STATE = WORK_STACK_AT(STACK_STRANDED);

static inline uint8_t *fate_of(jref object)
{
    return &FATES[object >> run.shift];
}

static uint8_t *fate_of_region(const struct region *region)
{
    return fate_of(ref_at(region->start));
}

/* False if there is none. */
static __attribute__((noinline)) bool find_room(enum region_kind kind, size_t bytes)
{
    if (kind == REGION_SURVIVOR && run.survivor_regions == run.task->survivor_regions)
        return false;
    regions_give_back(run.room[kind]);
    run.room[kind] = regions_allocate(kind, bytes, regions.bytes, 0);
    if (!run.room[kind].start)
        return false;
    if (kind == REGION_SURVIVOR) {
        run.survivor_regions++;
        *fate_of(ref_at(run.room[kind].start)) = FATE_SURVIVOR;
    }
    return true;
}

static inline uintptr_t take(enum region_kind kind, size_t bytes)
{
    struct extent *room = &run.room[kind];
    if (__builtin_expect(room->start + bytes > room->end, 0) && !find_room(kind, bytes))
        return 0;
    room->start += bytes;
    return room->start - bytes;
}

static __attribute__((cold)) jref strand(jref object)
{
    run.task->failed = true;
    stranding_begin(&stranded, &gray, object);
    return object;
}

static jref evacuate(jref object)
{
    struct evacuation *task = run.task;
    size_t bytes = object_size(object);
    uint32_t age = *header_bits(object) & HEADER_COUNT;
    enum region_kind from = *fate_of(object) - FATE_CONDEMNED;
    uintptr_t place = from != REGION_OLD && age < task->tenuring_threshold ? take(REGION_SURVIVOR, bytes) : 0;
    bool stays_young = place;
    if (!place && !(place = take(REGION_OLD, bytes)))
        return strand(object);
    jref copy = ref_at(place);
    model_copy(place, address_of(object), bytes);
    if (stays_young) {
        *header_bits(copy) += age < HEADER_COUNT;
        task->bytes_by_age[age + (age < HEADER_COUNT)] += bytes;
    } else {
        bitmap_set(STARTS, copy);
    }
    task->bytes_from[from] += bytes;
    run.copied_bytes += bytes;
    run.copied_objects++;
    pause_work.scattered_objects += pause_is_scattered(&run.recent, object);
    if (!model_is_leaf(object))
        work_stack_push(&gray, copy);
    model_forward(object, copy);
    return copy;
}

static inline jref forwarded(jref object)
{
    return *header_bits(object) & HEADER_FORWARDED ? model_forwardee(object) : evacuate(object);
}

static inline void remember(jref *slot)
{
    uint8_t *fate = fate_of(*slot);
    if (*fate == FATE_NONE || *fate >= FATE_CONDEMNED)
        return;
    if (*fate == FATE_SUSPECT)
        *fate = FATE_TRACKED;
    if (*fate_of(ref_to(slot)) >= FATE_SURVIVOR)
        return;
    if (*fate == FATE_SURVIVOR)
        *heap_card(slot) = CARD_DIRTY;
    else
        remembered_add(region_of(address_of(*slot)), slot);
}

static void remember_slot(jref *slot, void *context)
{
    (void)context;
    remember(slot);
}

static void update_root(jref *slot, void *context)
{
    (void)context;
    uint8_t *fate = fate_of(*slot);
    if (*fate >= FATE_CONDEMNED)
        *slot = forwarded(*slot);
    else if (*fate == FATE_SUSPECT)
        *fate = FATE_TRACKED;
}

/* Slots whose objects are on their way into the cache. */
struct prefetched {
    jref *slots[PREFETCH_DEPTH];
    uint32_t head, tail;
};

static inline void update_oldest(struct prefetched *queue)
{
    jref *slot = queue->slots[queue->head++ % PREFETCH_DEPTH];
    if (*fate_of(*slot) >= FATE_CONDEMNED)
        *slot = forwarded(*slot);
    remember(slot);
}

static inline void update_soon(jref *slot, void *context)
{
    struct prefetched *queue = context;
    pause_work.references += *slot != 0;
    uint8_t fate = *fate_of(*slot);
    if (fate < FATE_CONDEMNED) {
        if (fate != FATE_NONE)
            remember(slot);
        return;
    }
    model_prefetch(*slot);
    if (queue->tail - queue->head == PREFETCH_DEPTH)
        update_oldest(queue);
    queue->slots[queue->tail++ % PREFETCH_DEPTH] = slot;
}

static void drain(struct prefetched queue, unsigned follow)
{
    while (work_stack_depth(&gray) || queue.head != queue.tail)
        if (work_stack_depth(&gray))
            work_stack_scan_top(&gray, follow, update_soon, &queue);
        else
            update_oldest(&queue);
}

static bool is_condemned(jref object)
{
    return *fate_of(object) >= FATE_CONDEMNED;
}

static bool survives(jref *slot)
{
    if (!is_condemned(*slot))
        return *fate_of(*slot) != FATE_SUSPECT;
    if (!(*header_bits(*slot) & HEADER_FORWARDED))
        return false;
    *slot = model_forwardee(*slot);
    return true;
}

static size_t keep(jref *slot, unsigned follow)
{
    size_t before = run.copied_bytes;
    update_root(slot, NULL);
    if (work_stack_depth(&gray))
        drain((struct prefetched){0}, follow);
    return run.copied_bytes - before;
}

/* One that is older than a marking in progress may be on the marker's stack. */
static bool is_suspect(const struct region *region)
{
    return region->kind == REGION_HUMONGOUS && region->tracking == TRACKED &&
           region->remembered_cards <= MOST_CARDS_OF_A_SUSPECT && model_is_leaf(ref_at(region->start)) &&
           (!regions.allocates_black || region->mark_top == region->start);
}

static void decide_fates(struct evacuation *task)
{
    arena_use(fate_of_region(regions.all), regions.count);
    EACH_REGION (region) {
        uint8_t *fate = fate_of_region(region);
        *fate = region_is_young(region) ? FATE_CONDEMNED + region->kind : region->tracking ? FATE_TRACKED : FATE_NONE;
        if (is_suspect(region)) {
            *fate = FATE_SUSPECT;
            remembered_move_to_cards(region);
        }
    }
    for (const struct candidate *old = task->old; old < task->old + task->old_count; old++) {
        *fate_of_region(old->region) = FATE_CONDEMNED + REGION_OLD;
        task->listed_cards += old->region->remembered_cards;
        remembered_move_to_cards(old->region);
    }
    regions.filling[REGION_EDEN] = regions.filling[REGION_SURVIVOR] = NULL;
}

static void scan_cards(struct prefetched *queue)
{
    EACH_REGION (region)
        if ((region->kind == REGION_OLD || region->kind == REGION_HUMONGOUS) && !is_condemned(ref_at(region->start)))
            pause_work.card_bytes += cards_scan(region->start, region_objects_end(region),
                                                CARDS_CLEAN | CARDS_OF_REGION, update_soon, queue);
    run.task->card_work = (struct gc_work){.references = pause_work.references,
                                           .card_bytes = pause_work.card_bytes,
                                           .remembered_cards = pause_work.remembered_cards};
}

/* Their regions become old, and know of no other objects. */
static void adopt_stranded(void)
{
    for (const uint64_t *entry = stranded.bottom; entry < stranded.top; entry++) {
        jref object = stranding_end(*entry);
        if (is_condemned(object)) {
            struct region *region = region_of(address_of(object));
            *fate_of(object) = FATE_NONE;
            region_become(region, REGION_OLD, region->top);
            remembered_reset(region, UNTRACKED);
            bitmap_clear_range(STARTS, ref_at(region->start), ref_at(region->top));
            cards_fill(region->start, region_end(region), 0);
        }
        bitmap_set(STARTS, object);
    }
    while (work_stack_depth(&stranded))
        model_visit((jref)work_stack_pop(&stranded), FOLLOW_ALL, remember_slot, NULL);
}

void evacuator_run(struct evacuation *task)
{
    run = (typeof(run)){.task = task, .shift = regions.shift - (uint32_t)__builtin_ctz(OBJECT_ALIGNMENT)};
    decide_fates(task);
    references_prepare_those(is_condemned);
    struct prefetched queue = {0};
    scan_cards(&queue);
    model_visit_roots(false, update_root, NULL);
    drain(queue, FOLLOW_KEPT);
    references_process(&(struct tracer){regions.range.start, regions.range.end, survives, keep, .remember = remember});
    regions_give_back(run.room[REGION_SURVIVOR]);
    regions_give_back(run.room[REGION_OLD]);
    adopt_stranded();
    EACH_REGION (region)
        if (*fate_of_region(region) == FATE_SUSPECT || *fate_of_region(region) >= FATE_CONDEMNED)
            region_free(region);
    work_stack_trim(&gray);
    work_stack_trim(&stranded);
    pause_work.copied_bytes += run.copied_bytes;
    pause_work.copied_objects += run.copied_objects;
    pause_work.evacuated_objects += run.copied_objects;
    pause_event.promoted_bytes = run.copied_bytes - task->bytes_from[REGION_OLD] - regions.used[REGION_SURVIVOR];
}
