/* Takes and frees regions, always the lowest first, so that free ones lie together and little memory is touched. */
#include "vm/gc/spaces/regions.h"

#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"

enum { TARGET_REGIONS = 2048, FEWEST_REGIONS = 8, LARGEST_DEFAULT_BYTES = 32 << 20 };
enum { HUGE_PAGE_BYTES = 2 << 20, SMALL_HEAP_BYTES = 4 << 20 };

struct regions regions MACHINE_STATE;

static struct candidate *candidate_items(void)
{
    return (struct candidate *)regions.end;
}

static uint32_t choose_shift(size_t wanted_bytes, size_t least_bytes)
{
    size_t heap = gc_flags.max_heap;
    size_t bytes = wanted_bytes ?: size_clamp(heap / TARGET_REGIONS, least_bytes, LARGEST_DEFAULT_BYTES);
    uint32_t shift = (uint32_t)__builtin_ctz(CHUNK_BYTES);
    while (1UL << shift < bytes && heap >> (shift + 1) >= FEWEST_REGIONS)
        shift++;
    return shift;
}

void regions_create(size_t wanted_bytes, size_t least_bytes)
{
    regions.shift = choose_shift(wanted_bytes, least_bytes);
    regions.bytes = 1UL << regions.shift;
    regions.count = regions.counts[REGION_FREE] = regions_needed_for(gc_flags.max_heap);
    gc_flags.max_heap = regions.count * regions.bytes;
    regions.capacity = regions_needed_for(gc_flags.initial_heap);
    regions.range = (struct extent){ARENA_HEAP_START, ARENA_HEAP_START + gc_flags.max_heap};
    regions.all = regions.lowest_free = COLLECTOR_TABLE(struct region);
    regions.end = regions.all + regions.count;
    arena_use(regions.all, regions.count * (sizeof(struct region) + sizeof(struct candidate)));
    EACH_REGION (region)
        region->start = region->top = ARENA_HEAP_START + (size_t)(region - regions.all) * regions.bytes;
    size_t first_chunk = ref_at(ARENA_HEAP_START) / CHUNK_REFS, chunks = gc_flags.max_heap / CHUNK_BYTES;
    arena_use(LIVE_WORDS + first_chunk, chunks * sizeof *LIVE_WORDS);
    arena_use(DESTINATIONS + first_chunk, chunks * sizeof *DESTINATIONS);
    arena_use(BARRIER_CHUNKS + first_chunk, chunks);
    policy_create(gc_flags.initial_heap, gc_flags.max_heap);
}

size_t regions_used_bytes(void)
{
    size_t bytes = 0;
    for (enum region_kind kind = REGION_EDEN; kind < REGION_KINDS; kind++)
        bytes += regions.used[kind];
    return bytes;
}

void region_become(struct region *region, enum region_kind kind, uintptr_t top)
{
    if (kind != region->kind && regions.filling[region->kind] == region)
        regions.filling[region->kind] = NULL;
    regions.counts[region->kind]--;
    regions.used[region->kind] -= region_used(region);
    region->kind = (uint8_t)kind;
    region->top = top;
    regions.counts[kind]++;
    regions.used[kind] += region_used(region);
    regions.committed += !region->is_committed;
    region->is_committed = true;
    regions.capacity = (uint32_t)size_max(regions.capacity, regions_in_use());
}

void region_clear_marks(const struct region *region)
{
    marks_clear(region->start, region_end(region));
    memset(LIVE_WORDS + ref_at(region->start) / CHUNK_REFS, 0, regions.bytes / CHUNK_BYTES * sizeof *LIVE_WORDS);
}

void region_clean(struct region *region)
{
    if (region->is_clean)
        return;
    region->is_clean = true;
    /* Faults on small pages would cost more than filling them, but a small program should stay small. */
    if (region->start % HUGE_PAGE_BYTES == 0 && region->start >= ARENA_HEAP_START + SMALL_HEAP_BYTES)
        arena_prefer_huge_pages((void *)region->start, size_max(regions.bytes, HUGE_PAGE_BYTES));
    heap_range_use(region->start, region_end(region));
    region_clear_marks(region);
    memset(STARTS + ref_at(region->start) / BITMAP_WORD_BITS, 0, regions.bytes / OBJECT_ALIGNMENT / 8);
    cards_fill(region->start, region_end(region), 0);
    if (regions.allocates_black)
        bitmap_set_range(MARKS, ref_at(region->start), ref_at(region_end(region)));
}

void region_free(struct region *region)
{
    if (region < regions.lowest_free)
        regions.lowest_free = region;
    bool is_humongous = region->kind == REGION_HUMONGOUS;
    do {
        heap_range_poison(region->start, region->top);
        region_become(region, REGION_FREE, region->start);
        *region = (struct region){.start = region->start, .top = region->start, .is_committed = true};
    } while (is_humongous && ++region < regions.end && region->kind == REGION_CONTINUED);
}

static void take(struct region *region, enum region_kind kind, uintptr_t top)
{
    region_become(region, kind, top);
    region->mark_top = region->start;
    region->born = pause_number();
    region->is_settled = kind >= REGION_OLD;
}

/* The first of so many free regions in a row, or NULL. */
static struct region *find_free(uint32_t count, uint32_t spare)
{
    if (regions.counts[REGION_FREE] < (size_t)count + spare)
        return NULL;
    while (regions.lowest_free->kind != REGION_FREE)
        regions.lowest_free++;
    uint32_t length = 0;
    for (struct region *region = regions.lowest_free; region < regions.end; region++) {
        length = region->kind == REGION_FREE ? length + 1 : 0;
        if (length == count)
            return region + 1 - count;
    }
    return NULL;
}

bool regions_have_room(size_t bytes, uint32_t spare)
{
    return find_free(regions_needed_for(size_max(bytes, 1)), spare);
}

struct extent regions_reserve(enum region_kind kind, size_t least, size_t most, uint32_t spare)
{
    struct region *region = regions.filling[kind];
    if (!region || region->top + least > region_end(region)) {
        if (!(region = find_free(1, spare)))
            return NO_EXTENT;
        take(region, kind, region->start);
        regions.filling[kind] = region;
    }
    struct extent taken = {region->top, size_min(region->top + most, region_end(region))};
    region->top = taken.end;
    regions.used[kind] += taken.end - taken.start;
    return taken;
}

static struct extent allocate_humongous(size_t bytes, uint32_t spare)
{
    struct region *first = find_free(regions_needed_for(bytes), spare);
    if (!first)
        return NO_EXTENT;
    struct extent taken = {first->start, first->start + bytes};
    for (struct region *region = first; region < first + regions_needed_for(bytes); region++) {
        take(region, region == first ? REGION_HUMONGOUS : REGION_CONTINUED, size_min(taken.end, region_end(region)));
        region_clean(region);
    }
    return taken;
}

struct extent regions_allocate(enum region_kind kind, size_t least, size_t most, uint32_t spare)
{
    struct extent taken =
        regions_is_humongous(least) ? allocate_humongous(least, spare) : regions_reserve(kind, least, most, spare);
    if (taken.start)
        region_clean(region_of(taken.start));
    return taken;
}

void regions_give_back(struct extent unused)
{
    if (unused.start == unused.end)
        return;
    struct region *region = region_of(unused.start);
    region->top = unused.start;
    regions.used[region->kind] -= unused.end - unused.start;
}

bool regions_hold(struct extent extent)
{
    if (extent.start < regions.range.start || extent.end > regions.range.end)
        return false;
    const struct region *first = region_of(extent.start), *last = region_of(extent.end - 1);
    if (first->kind == REGION_HUMONGOUS)
        return extent.start == first->start && extent.end <= last->top;
    return first->kind != REGION_CONTINUED && extent.end <= first->top;
}

void regions_resize(size_t capacity_bytes)
{
    regions.capacity = (uint32_t)size_clamp(regions_needed_for(capacity_bytes), regions_in_use(), regions.count);
    for (struct region *region = regions.end; regions.committed > regions.capacity;) {
        region--;
        if (region->kind != REGION_FREE || !region->is_committed)
            continue;
        heap_range_discard(region->start, region_end(region));
        region->is_committed = false;
        regions.committed--;
    }
}

size_t region_live_bytes(const struct region *region)
{
    size_t words = 0;
    for (uintptr_t chunk = region->start; chunk < region->mark_top; chunk += CHUNK_BYTES)
        words += LIVE_WORDS[ref_at(chunk) / CHUNK_REFS];
    return words * OBJECT_ALIGNMENT + (region->top - region->mark_top);
}

struct candidates candidates_begin(void)
{
    return (struct candidates){.items = candidate_items()};
}

void candidates_offer(struct candidates *candidates, struct region *region, size_t live_bytes, double priority)
{
    struct reprise_region facts = {(uint32_t)(region - regions.all), regions.bytes, region_used(region), live_bytes,
                                   pause_number() - region->born};
    priority = policy_region_priority(&facts, priority);
    if (priority > 0)
        candidates->items[candidates->count++] = (struct candidate){region, live_bytes, priority};
}

static bool comes_before(const struct candidate *a, const struct candidate *b)
{
    return a->priority > b->priority || (!(a->priority < b->priority) && a->region < b->region);
}

/* Shell's sort. The C library's may allocate, which the machine may not. */
void candidates_sort(struct candidates *candidates)
{
    struct candidate *items = candidates->items;
    for (uint32_t gap = candidates->count; gap > 1;) {
        gap = gap / 3 + 1;
        for (uint32_t i = gap; i < candidates->count; i++) {
            struct candidate moved = items[i];
            uint32_t place = i;
            for (; place >= gap && comes_before(&moved, &items[place - gap]); place -= gap)
                items[place] = items[place - gap];
            items[place] = moved;
        }
    }
}
