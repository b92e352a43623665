/* The compactor: new addresses come from the mark bitmap, as in Kermany and Petrank's Compressor (2006).
 *
 * 1. compactor_begin sums the marks into RANKS.
 * 2. compactor_assign cuts the ranks into segments, each with one destination.
 * 3. compactor_move updates the roots and cards. Then, chunk by chunk, it updates the objects' fields and moves
 *    them, a run of neighbours at a time.
 *
 * Invariants:
 * - MARKS and RANKS do not change until every slot is updated, and no new address is read from an object. So a slot
 *   can be updated whether or not its target has moved, but only once.
 * - Segments end between objects. An object belongs to the chunk in which it starts.
 * - When sliding, no object moves up, so moving in the order of addresses overwrites only what has been dealt with.
 *   Workers keep no such order: they then only update, and one thread moves afterwards. */
#include "vm/gc/trace/compactor.h"

#include "vm/gc/log.h"
#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/trace/workers.h"

enum { CARD_STRIPE_BYTES = 16 * CHUNK_BYTES };

/* Everything here counts in words of 8 bytes, as references do. */
struct word_span {
    jref start, end;
};

/* The objects whose ranks are below `end_rank`, and not below the previous segment's, go to their rank plus `shift`. */
struct segment {
    uint32_t end_rank;
    jref shift;
};

static struct {
    struct word_span sources[COMPACTOR_SPACE_LIMIT];
    struct segment segments[COMPACTOR_SPACE_LIMIT];
    uint32_t source_count, segment_count;
    uint32_t live, assigned;
    jref moving_start, moving_length; /* no object outside this range moves */
    struct extent old;
    bool moves_later;
} plan MACHINE_STATE;

static struct {
    uint32_t next_chunk, next_stripe;
    size_t moved_bytes;
} __attribute__((aligned(64))) progress MACHINE_STATE;

static inline uint32_t rank_of(jref word)
{
    uint64_t before = MARKS[word / BITMAP_WORD_BITS] & ((1UL << word % BITMAP_WORD_BITS) - 1);
    return RANKS[word / BITMAP_WORD_BITS] + bitmap_word_count(before);
}

static inline const struct segment *segment_of(uint32_t rank)
{
    const struct segment *segment = plan.segments;
    while (rank >= segment->end_rank)
        segment++;
    return segment;
}

static inline jref destination_of(uint32_t rank)
{
    return rank + segment_of(rank)->shift;
}

size_t compactor_begin(struct bump_space *const *sources, uint32_t count)
{
    uint32_t rank = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct word_span source = plan.sources[i] =
            (struct word_span){ref_at(sources[i]->start), ref_at(sources[i]->top)};
        for (jref word = source.start; word < source.end; word += BITMAP_WORD_BITS) {
            RANKS[word / BITMAP_WORD_BITS] = rank;
            rank += bitmap_word_count(MARKS[word / BITMAP_WORD_BITS]);
        }
    }
    plan.source_count = count;
    plan.segment_count = plan.assigned = 0;
    plan.live = rank;
    return (size_t)rank * OBJECT_ALIGNMENT;
}

size_t compactor_rank_of(uintptr_t address)
{
    jref last = ref_at(address) - 1;
    return ((size_t)rank_of(last) + bitmap_test(MARKS, last)) * OBJECT_ALIGNMENT;
}

/* The chunk of this number among all the sources', cut to its source; false past the last. */
static bool find_chunk(uint32_t number, struct word_span *chunk)
{
    for (const struct word_span *source = plan.sources; source < plan.sources + plan.source_count; source++) {
        uint32_t count = (source->end - source->start + CHUNK_REFS - 1) / CHUNK_REFS;
        if (number < count) {
            chunk->start = source->start + number * CHUNK_REFS;
            chunk->end = (jref)size_min(chunk->start + CHUNK_REFS, source->end);
            return true;
        }
        number -= count;
    }
    return false;
}

/* The first marked object that starts in the chunk, or its end. */
static jref first_object(struct word_span chunk)
{
    return bitmap_find(MARKS, true, (jref)size_max(chunk.start, OVERHANGS[chunk.start / CHUNK_REFS]), chunk.end);
}

static inline jref words_of(jref object)
{
    return (jref)(object_size(object) / OBJECT_ALIGNMENT);
}

/* The last object whose rank is not above `limit`. */
static jref object_below(uint32_t limit)
{
    struct word_span chunk, found = {0, 0};
    for (uint32_t number = 0; find_chunk(number, &chunk) && rank_of(chunk.start) <= limit; number++) {
        jref first = first_object(chunk);
        if (first < chunk.end && rank_of(first) <= limit)
            found = (struct word_span){first, chunk.end};
    }
    jref last = 0;
    for (jref object = found.start; object < found.end && rank_of(object) <= limit;
         object = bitmap_find(MARKS, true, object + words_of(object), found.end))
        last = object;
    return last;
}

size_t compactor_round_up(size_t bytes)
{
    uint32_t limit = (uint32_t)(bytes / OBJECT_ALIGNMENT);
    if (limit >= plan.live)
        return (size_t)plan.live * OBJECT_ALIGNMENT;
    jref object = object_below(limit);
    return rank_of(object) == limit ? bytes : (size_t)(rank_of(object) + words_of(object)) * OBJECT_ALIGNMENT;
}

size_t compactor_assign(uintptr_t address, size_t bytes)
{
    size_t limit = plan.assigned + bytes / OBJECT_ALIGNMENT;
    uint32_t first = plan.assigned;
    plan.assigned = limit >= plan.live ? plan.live : rank_of(object_below((uint32_t)limit));
    plan.segments[plan.segment_count++] = (struct segment){plan.assigned, ref_at(address) - first};
    return (size_t)(plan.assigned - first) * OBJECT_ALIGNMENT;
}

static inline void update_root(jref *slot, void *context)
{
    (void)context;
    if (*slot - plan.moving_start < plan.moving_length)
        *slot = destination_of(rank_of(*slot));
}

static inline void update_old_field(jref *slot, void *context)
{
    update_root(slot, context);
    cards_remember((uintptr_t)slot, *slot);
}

/* Adjacent live objects that go to one place, and so all move by the same distance. */
struct run {
    jref start, length, shift;
};

/* The first run that starts in the range, cut to it; its length is 0 if there is none. */
static struct run next_run(jref start, jref end)
{
    start = bitmap_find(MARKS, true, start, end);
    if (start >= end)
        return (struct run){0};
    uint32_t rank = rank_of(start);
    const struct segment *segment = segment_of(rank);
    jref length = (jref)size_min(bitmap_find(MARKS, false, start, end) - start, segment->end_rank - rank);
    return (struct run){start, length, rank + segment->shift - start};
}

/* Most references lead to a neighbour, whose rank need not be looked up. */
static inline void update_field(jref *slot, void *context)
{
    const struct run *run = context;
    jref object = *slot;
    if (object - run->start < run->length) {
        *slot = object + run->shift;
    } else if (object) {
        update_root(slot, NULL);
        cards_remember((uintptr_t)slot + address_of(run->start + run->shift) - address_of(run->start), *slot);
    }
}

/* Neighbouring chunks may share a word of STARTS. */
static void flush_starts(uint32_t word, uint64_t bits)
{
    if (bits && address_of(word * BITMAP_WORD_BITS) < cards_young_start)
        __atomic_fetch_or(&STARTS[word], bits, __ATOMIC_RELAXED);
}

/* Updates the objects that start in the range, and returns the end of the last. */
static jref update_objects(jref object, jref chunk_end)
{
    uint32_t starts_word = 0;
    uint64_t starts = 0;
    for (struct run run; (run = next_run(object, chunk_end)).length;)
        for (object = run.start; object - run.start < run.length; object += words_of(object)) {
            model_visit(object, FOLLOW_ALL, update_field, &run);
            jref destination = object + run.shift;
            if (destination / BITMAP_WORD_BITS != starts_word) {
                flush_starts(starts_word, starts);
                starts_word = destination / BITMAP_WORD_BITS;
                starts = 0;
            }
            starts |= 1UL << destination % BITMAP_WORD_BITS;
        }
    flush_starts(starts_word, starts);
    return object;
}

static void move_runs(jref start, jref end)
{
    size_t moved = 0;
    for (struct run run; (run = next_run(start, end)).length; start = run.start + run.length)
        if (run.shift) {
            memmove(object_at(run.start + run.shift), object_at(run.start), (size_t)run.length * OBJECT_ALIGNMENT);
            moved += (size_t)run.length * OBJECT_ALIGNMENT;
        }
    __atomic_fetch_add(&progress.moved_bytes, moved, __ATOMIC_RELAXED);
}

static void relocate_chunks(uint32_t worker)
{
    (void)worker;
    for (struct word_span chunk; find_chunk(workers_claim(&progress.next_chunk), &chunk);) {
        jref first = first_object(chunk);
        if (first == chunk.end)
            continue;
        jref end = update_objects(first, chunk.end);
        if (!plan.moves_later)
            move_runs(first, end);
    }
}

static void update_cards(uint32_t worker)
{
    (void)worker;
    for (uintptr_t start;
         (start = plan.old.start + workers_claim(&progress.next_stripe) * (size_t)CARD_STRIPE_BYTES) < plan.old.end;)
        cards_scan(start, size_min(start + CARD_STRIPE_BYTES, plan.old.end), CARDS_CLEAN, update_old_field, NULL);
}

static void find_moving_range(bool sliding)
{
    jref start = UINT32_MAX, end = 0;
    for (const struct word_span *source = plan.sources; source < plan.sources + plan.source_count; source++) {
        start = (jref)size_min(start, source->start);
        end = (jref)size_max(end, source->end);
    }
    if (sliding)
        start =
            bitmap_find(MARKS, false, start, (jref)size_min(plan.sources[0].end, start + plan.segments[0].end_rank));
    plan.moving_start = start;
    plan.moving_length = end - start;
}

static void perform(void (*task)(uint32_t worker), bool parallel)
{
    if (parallel)
        workers_run(task);
    else
        task(0);
}

void compactor_move(struct extent old, bool sliding, bool parallel)
{
    find_moving_range(sliding);
    plan.old = old;
    /* A chunk that slides may land on one that another worker is still reading. */
    plan.moves_later = sliding && parallel && workers_count() > 1;
    progress.next_chunk = progress.next_stripe = 0;
    progress.moved_bytes = 0;

    model_visit_roots(false, update_root, NULL);
    references_visit_table(update_root, NULL);
    if (old.start < old.end)
        perform(update_cards, parallel);
    perform(relocate_chunks, parallel);
    for (const struct word_span *source = plan.sources; source < plan.sources + plan.source_count; source++) {
        if (plan.moves_later)
            move_runs(source->start, source->end);
        marks_clear(address_of(source->start), address_of(source->end));
        pause_work.ranked_bytes += address_of(source->end) - address_of(source->start);
    }
    pause_work.compacted_bytes += (size_t)plan.live * OBJECT_ALIGNMENT;
    pause_work.compacted_objects += pause_work.marked_objects;
    pause_work.copied_bytes += progress.moved_bytes;
}

void compactor_slide(struct bump_space *const *spaces, uint32_t count, bool parallel)
{
    gc_log_phase(PHASE_ADDRESSES);
    compactor_begin(spaces, count);
    size_t filled[COMPACTOR_SPACE_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        struct bump_space *space = spaces[i];
        filled[i] = compactor_assign(space->start, bump_capacity(space));
        bump_prepare(space, filled[i] - size_min(filled[i], bump_used(space)));
        if (space->start < cards_young_start) {
            cards_fill(space->start, space->top, 0);
            bitmap_clear_range(STARTS, ref_at(space->start), ref_at(space->top));
        }
    }
    gc_log_phase(PHASE_POINTERS);
    compactor_move(NO_EXTENT, true, parallel);
    gc_log_phase(PHASE_MOVE);
    for (uint32_t i = 0; i < count; i++)
        bump_cut(spaces[i], spaces[i]->start + filled[i]);
    gc_log_phase(PHASE_NONE);
}
