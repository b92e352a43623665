/* The young generation, and the collections that every generational collector makes in the same way. */
#include "vm/gc/spaces/generations.h"

#include "vm/gc/flags.h"
#include "vm/gc/log.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/trace/compactor.h"
#include "vm/gc/trace/marker.h"
#include "vm/gc/trace/scavenger.h"

/* HotSpot's NewSizeThreadIncrease; and the grain of its Parallel collector, which a tiny heap cannot afford. */
enum { YOUNG_BYTES_PER_THREAD = 16 << 10, COARSE_GRAIN_BYTES = 512 << 10, TINY_HEAP_BYTES = 4 << 20 };

struct generations generations MACHINE_STATE;

static size_t whole_grains(size_t bytes)
{
    return size_max(bytes / generations.grain, 1) * generations.grain;
}

static size_t survivor_size(size_t young)
{
    if (generations.wanted_survivor)
        return size_min(whole_grains(size_min(generations.wanted_survivor, young / gc_flags.min_survivor_ratio)),
                        generations.survivor_max);
    return whole_grains(young / (gc_flags.survivor_ratio + 2));
}

static size_t young_share(size_t wanted, size_t heap)
{
    return size_clamp(whole_grains(wanted), 3 * generations.grain, heap - generations.grain);
}

static void choose_sizes(size_t young_limit)
{
    size_t heap = gc_flags.max_heap, initial_heap = gc_flags.initial_heap, parts = gc_flags.new_ratio + 1;
    size_t given = size_min(gc_flags.new_size, initial_heap - CHUNK_BYTES);
    size_t max = gc_flags.max_new_size ? gc_flags.max_new_size : size_max(size_min(heap / parts, young_limit), given);
    size_t initial = gc_flags.new_size ? gc_flags.new_size : initial_heap / parts;
    if (initial_heap == heap)
        initial = max = gc_flags.new_size ? gc_flags.new_size : max;
    generations.young_max = young_share(max, heap);
    generations.young_initial = size_min(young_share(initial, initial_heap), generations.young_max);
    generations.old_max = heap - generations.young_max;
    generations.old_initial = size_min(initial_heap - generations.young_initial, generations.old_max);
}

/* Each space gets the addresses for its largest size, as far as the arena has them. */
static void make_room_to_adapt(void)
{
    size_t young = generations.young_max, spare = ARENA_HEAP_SIZE - gc_flags.max_heap;
    size_t first = whole_grains(young / gc_flags.initial_survivor_ratio);
    generations.survivor_max = whole_grains(size_min(young / gc_flags.min_survivor_ratio, first + spare / 4));
    generations.eden_max = young - 2 * whole_grains(first - size_min(first, spare / 8));
    generations.wanted_survivor = whole_grains(generations.young_initial / gc_flags.initial_survivor_ratio);
    if (gc_flags.adaptive_sizes)
        generations.tenuring_threshold =
            (uint32_t)size_min(gc_flags.initial_tenuring_threshold, gc_flags.max_tenuring_threshold);
}

void generations_create(size_t young_limit, bool is_adaptive)
{
    generations.grain = is_adaptive && gc_flags.initial_heap > TINY_HEAP_BYTES ? COARSE_GRAIN_BYTES : CHUNK_BYTES;
    choose_sizes(young_limit);
    generations.tenuring_threshold = (uint32_t)gc_flags.max_tenuring_threshold;
    generations.survivor_max = survivor_size(generations.young_max);
    generations.eden_max = generations.young_max - 2 * generations.survivor_max;
    if (is_adaptive)
        make_room_to_adapt();
    uintptr_t start = cards_young_start = ARENA_HEAP_START + generations.old_max;
    generations.young_range = (struct extent){start, start + generations.eden_max + 2 * generations.survivor_max};
    generations.heap_range = (struct extent){ARENA_HEAP_START, generations.young_range.end};
    generations.eden = bump_space_at(start, 0);
    for (size_t i = 0; i < 2; i++)
        generations.survivors[i] = bump_space_at(start + generations.eden_max + i * generations.survivor_max, 0);
    generations.from = &generations.survivors[0];
    generations.to = &generations.survivors[1];
    young_resize(generations.young_initial);
    policy_create(generations.old_initial, generations.old_max);
}

struct heap_gaps heap_gaps(void)
{
    const struct bump_space *eden = &generations.eden, *survivors = generations.survivors;
    return (struct heap_gaps){{eden->top, survivors[0].top, survivors[1].top},
                              {eden->end, survivors[0].end, survivors[1].end}};
}

size_t young_used(void)
{
    return bump_used(&generations.eden) + bump_used(generations.from) + bump_used(generations.to);
}

/* With the survivor spaces as they would then be. */
static size_t eden_limit(void)
{
    return size_min(generations.young_max - 2 * survivor_size(generations.young_max), generations.eden_max);
}

size_t young_size(void)
{
    return bump_capacity(&generations.eden) + 2 * generations.survivor_bytes;
}

void young_resize(size_t size)
{
    size = size_clamp(align_up(size, generations.grain), 3 * generations.grain, generations.young_max);
    size_t survivor = survivor_size(size), eden = size_min(size - 2 * survivor, generations.eden_max);
    if (generations.wanted_eden)
        eden = size_min(generations.wanted_eden, eden_limit());
    if (bump_used(&generations.eden) > eden)
        return;
    generations.survivor_bytes = survivor;
    bump_resize(&generations.eden, eden);
    bump_resize(generations.from, survivor);
    bump_resize(generations.to, survivor);
}

void young_resize_beside(size_t old_capacity)
{
    if (bump_used(generations.from) || bump_used(generations.to))
        return;
    size_t size = old_capacity / gc_flags.new_ratio + (size_t)model_user_thread_count() * YOUNG_BYTES_PER_THREAD;
    young_resize(size_max(size, generations.young_initial));
}

bool young_refuses(size_t bytes)
{
    return gc_flags.pretenure_bytes && bytes >= gc_flags.pretenure_bytes;
}

struct extent young_allocate(size_t least, size_t most)
{
    if (young_refuses(least))
        return NO_EXTENT;
    return bump_take(&generations.eden, least, most);
}

struct extent young_allocate_growing(size_t least, size_t most)
{
    if (bump_used(&generations.eden) + least <= generations.eden_max) {
        generations.wanted_eden = 0;
        young_resize(generations.young_max);
    }
    return bump_take(&generations.eden, least, most);
}

void young_give_back(struct extent unused)
{
    if (unused.start < unused.end)
        bump_give_back(&generations.eden, unused);
}

bool young_holds(struct extent extent)
{
    return bump_holds(&generations.eden, extent) || bump_holds(generations.from, extent) ||
           bump_holds(generations.to, extent);
}

bool young_is_safe_to_collect(size_t old_free_bytes)
{
    return !bump_used(generations.to) &&
           old_free_bytes >= size_min(padded_average_bound(&generations.promoted), young_used());
}

static void swap_survivors(void)
{
    struct bump_space *emptied = generations.from;
    generations.from = generations.to;
    generations.to = emptied;
}

void young_flip(const uint64_t bytes_by_age[REPRISE_AGE_LIMIT], uint32_t threshold)
{
    bump_cut(&generations.eden, generations.eden.start);
    bump_cut(generations.from, generations.from->start);
    bump_resize(generations.from, generations.survivor_bytes);
    swap_survivors();
    generations.tenuring_threshold =
        policy_tenuring_threshold(bytes_by_age, bump_capacity(generations.from), threshold);
    size_t survived = bump_used(generations.from) + pause_event.promoted_bytes;
    generations.wanted_eden = policy_nursery(bump_capacity(&generations.eden), eden_limit(), survived);
    if (generations.wanted_eden)
        young_resize(young_size());
}

bool young_scavenge(struct extent old, uintptr_t (*promote)(size_t bytes))
{
    struct scavenge scavenge = {.condemned = generations.young_range,
                                .to = generations.to,
                                .old = old,
                                .promote = promote,
                                .tenuring_threshold = generations.tenuring_threshold};
    pause_event.tenuring_threshold = generations.tenuring_threshold;
    bump_prepare(generations.to, young_used());
    scavenger_run(&scavenge);
    padded_average_add(&generations.promoted, pause_event.promoted_bytes);
    pause_event.promotion_failed = scavenge.failed;
    if (!scavenge.failed)
        young_flip(scavenge.bytes_by_age, THRESHOLD_BY_TARGET);
    return !scavenge.failed;
}

void generations_compact(struct bump_space *old, const struct collection_request *request, bool parallel)
{
    struct bump_space *spaces[] = {old, &generations.eden, &generations.survivors[0], &generations.survivors[1]};
    gc_log_phase(PHASE_MARK);
    marker_mark_heap(generations.heap_range, request, parallel);
    size_t old_live = 0;
    for (jref word = ref_at(old->start); word < ref_at(old->top); word += BITMAP_WORD_BITS)
        old_live += (size_t)bitmap_word_count(MARKS[word / BITMAP_WORD_BITS]) * OBJECT_ALIGNMENT;
    compactor_slide(spaces, 4, parallel);
    if (bump_used(generations.to) && !bump_used(generations.from))
        swap_survivors();
    pause_event.tenuring_threshold = generations.tenuring_threshold;
    pause_event.promoted_bytes = bump_used(old) - old_live;
}

void young_describe(struct heap_pool *pools, const char *eden_name, const char *survivor_name)
{
    pools[0] = bump_pool(&generations.eden, eden_name, size_max(eden_limit(), bump_capacity(&generations.eden)));
    pools[1] = bump_pool(generations.from, survivor_name,
                         size_max(survivor_size(generations.young_max), bump_capacity(generations.from)));
    pools[1].now.used = (int64_t)size_min(young_used() - bump_used(&generations.eden), bump_capacity(generations.from));
}

struct young_layout young_layout(void)
{
    return (struct young_layout){generations.young_initial, generations.young_max, bump_capacity(generations.to),
                                 (uint32_t)(generations.from - generations.survivors)};
}
