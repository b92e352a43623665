/* The marker: a depth-first trace of a range, with an explicit stack for each worker and the marks in a side table.
 *
 * An object is marked when it leaves the stack, not when it enters: by then it has been prefetched, and its size is
 * known, so one store sets all its bits. It may therefore be on the stacks more than once. Workers take stripes of
 * cards from a counter, and give their oldest entries to a shared stack when another has run dry.
 *
 * Invariants:
 * - Unless the program has stored into it since, what a marked object holds strongly within the range is marked or
 *   still to be scanned. A caller that marks in slices must add such slots again.
 * - The worker that sets an object's first bit scans it and counts its bytes, and no other does.
 * - A worker that is not counted as busy has no work, so marking ends when none is and the shared stack is empty.
 * - Which objects end up marked does not depend on the order, nor on the workers. References are processed
 *   afterwards, on one thread. */
#include "vm/gc/trace/marker.h"

#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/trace/work_stack.h"
#include "vm/gc/trace/workers.h"

enum {
    PREFETCH_DEPTH = 16,
    SHARE_ENTRIES = 64, /* handed from one worker to another at a time */
    SHARE_INTERVAL_BYTES = 16 << 10,
    CARD_STRIPE_BYTES = 16 * CHUNK_BYTES,
};

struct worker {
    struct work_stack stack;
    jref start, length, last_followed;
    bool counts;
    size_t marked_bytes, marked_objects, references, far_references, card_bytes;
} __attribute__((aligned(64)));

_Static_assert(WORK_STACKS_GIGABYTE + (STACK_MARKING + WORKER_LIMIT) * WORK_STACK_GIGABYTES <= WORK_STACKS_END_GIGABYTE,
               "the work stacks end before the next table");

static struct worker workers[WORKER_LIMIT] MACHINE_STATE;

static struct {
    struct extent range, cards;
    bool parallel, is_shared, unloads;
    size_t marked_bytes;
} marking MACHINE_STATE;

static struct {
    struct work_stack stack;
    bool lock;
    uint32_t next_stripe;
    uint32_t busy, hungry; /* workers */
} __attribute__((aligned(64))) shared MACHINE_STATE = {.stack = WORK_STACK_AT(STACK_SHARED_MARKING)};

static inline void push_unmarked(jref *slot, void *context)
{
    struct worker *worker = context;
    jref object = *slot;
    if (object - worker->start < worker->length && !bitmap_test(MARKS, object))
        work_stack_push(&worker->stack, object);
}

static inline void follow_slot(jref *slot, void *context)
{
    struct worker *worker = context;
    if (!*slot)
        return;
    worker->references++;
    worker->far_references += pause_leads_far(slot, &worker->last_followed);
    push_unmarked(slot, context);
}

/* False if another worker came first. Only an object's first and last words of marks are shared with other objects. */
static inline bool mark_atomically(jref object, jref end)
{
    uint64_t *word = &MARKS[object / BITMAP_WORD_BITS];
    if (__atomic_fetch_or(word, bitmap_first_mask(object, end), __ATOMIC_RELAXED) >> object % BITMAP_WORD_BITS & 1)
        return false;
    for (jref rest = bitmap_next_word(object); rest < end; rest += BITMAP_WORD_BITS) {
        if (rest % CHUNK_REFS == 0)
            OVERHANGS[rest / CHUNK_REFS] = end;
        if (end - rest >= BITMAP_WORD_BITS)
            *++word = ~0UL;
        else
            __atomic_fetch_or(++word, bitmap_first_mask(rest, end), __ATOMIC_RELAXED);
    }
    return true;
}

/* Returns how many bytes it dealt with. */
ALWAYS_INLINE size_t scan(struct worker *worker, uint64_t entry, unsigned follow, bool atomic)
{
    jref object = (jref)entry, done = (jref)(entry >> 32);
    if (!done && bitmap_test(MARKS, object))
        return 0;
    size_t bytes = object_size(object);
    jref end = object + (jref)(bytes / OBJECT_ALIGNMENT);
    if (!done) {
        if (!atomic)
            marks_set(object, end);
        else if (!mark_atomically(object, end))
            return 0;
        worker->marked_bytes += bytes;
        worker->marked_objects++;
        if (!atomic && worker->counts)
            LIVE_WORDS[object / CHUNK_REFS] += end - object;
        model_note_class(object);
    }
    worker->last_followed = 0;
    return work_stack_scan(&worker->stack, entry, bytes, follow, follow_slot, worker);
}

ALWAYS_INLINE void drain_with(struct worker *home, size_t budget, unsigned follow, bool atomic)
{
    struct worker worker = *home;
    uint64_t queue[PREFETCH_DEPTH];
    uint32_t head = 0, tail = 0;
    for (size_t done = 0;;) {
        while (tail - head < PREFETCH_DEPTH && done < budget && work_stack_depth(&worker.stack)) {
            uint64_t entry = work_stack_pop(&worker.stack);
            model_prefetch((jref)entry);
            queue[tail++ % PREFETCH_DEPTH] = entry;
        }
        if (head == tail)
            break;
        done += scan(&worker, queue[head++ % PREFETCH_DEPTH], follow, atomic);
    }
    *home = worker;
}

static size_t book_marked_bytes(void)
{
    size_t bytes = 0, objects = 0;
    for (struct worker *worker = workers; worker < workers + (marking.parallel ? WORKER_LIMIT : 1); worker++) {
        bytes += worker->marked_bytes;
        objects += worker->marked_objects;
        pause_work.references += worker->references;
        pause_work.far_references += worker->far_references;
        pause_work.card_bytes += worker->card_bytes;
        worker->marked_bytes = worker->marked_objects = worker->references = worker->far_references =
            worker->card_bytes = 0;
    }
    marking.marked_bytes += bytes;
    pause_work.marked_objects += objects;
    pause_work.shared_objects += marking.is_shared ? objects : 0;
    pause_work.marked_bytes += bytes;
    return bytes;
}

static size_t drain(size_t budget, unsigned follow)
{
    drain_with(&workers[0], budget, follow, false);
    return book_marked_bytes();
}

/* Gives away the oldest entries, which tend to lead to the most. */
static void share(struct work_stack *own)
{
    size_t count = size_min(work_stack_depth(own) / 2, SHARE_ENTRIES);
    workers_lock(&shared.lock);
    for (size_t i = 0; i < count; i++) {
        work_stack_push(&shared.stack, own->bottom[i]);
        own->bottom[i] = work_stack_pop(own);
    }
    workers_unlock(&shared.lock);
}

static bool shared_work_waits(void)
{
    return __atomic_load_n(&shared.stack.top, __ATOMIC_RELAXED) != shared.stack.bottom;
}

/* For a worker that has run dry. False once all have. */
static bool find_work(struct work_stack *own)
{
    workers_lock(&shared.lock);
    shared.busy--;
    shared.hungry++;
    while (!work_stack_depth(&shared.stack) && shared.busy) {
        workers_unlock(&shared.lock);
        while (!shared_work_waits() && __atomic_load_n(&shared.busy, __ATOMIC_RELAXED))
            workers_relax();
        workers_lock(&shared.lock);
    }
    for (size_t i = 0; i < SHARE_ENTRIES && work_stack_depth(&shared.stack); i++)
        work_stack_push(own, work_stack_pop(&shared.stack));
    shared.hungry--;
    shared.busy += work_stack_depth(own) != 0;
    workers_unlock(&shared.lock);
    return work_stack_depth(own) != 0;
}

static bool scan_card_stripe(struct worker *worker)
{
    if (__atomic_load_n(&shared.next_stripe, __ATOMIC_RELAXED) * (size_t)CARD_STRIPE_BYTES >=
        marking.cards.end - marking.cards.start)
        return false;
    uintptr_t start = marking.cards.start + workers_claim(&shared.next_stripe) * (size_t)CARD_STRIPE_BYTES;
    worker->card_bytes +=
        cards_scan(start, size_min(start + CARD_STRIPE_BYTES, marking.cards.end), 0, push_unmarked, worker);
    return true;
}

static void mark_as_worker(uint32_t index)
{
    struct worker *worker = &workers[index];
    workers_lock(&shared.lock);
    shared.busy++;
    workers_unlock(&shared.lock);
    while (work_stack_depth(&worker->stack) || scan_card_stripe(worker) || find_work(&worker->stack)) {
        drain_with(worker, SHARE_INTERVAL_BYTES, FOLLOW_KEPT, true);
        if (__atomic_load_n(&shared.hungry, __ATOMIC_RELAXED) && !shared_work_waits())
            share(&worker->stack);
    }
}

void marker_begin(struct extent range, unsigned options)
{
    marking.range = range;
    marking.cards = NO_EXTENT;
    marking.is_shared = options & MARK_PARALLEL;
    marking.parallel = marking.is_shared && workers_count() > 1;
    marking.unloads = options & MARK_UNLOADS;
    if (marking.unloads)
        model_begin_unloading();
    marking.marked_bytes = 0;
    for (uint32_t i = 0; i < WORKER_LIMIT; i++) {
        if (!workers[i].stack.bottom)
            workers[i].stack = (struct work_stack)WORK_STACK_AT(STACK_MARKING + i);
        workers[i].counts = options & MARK_COUNTS;
        workers[i].start = ref_at(range.start);
        workers[i].length = ref_at(range.end) - ref_at(range.start);
    }
    references_prepare(range.start, range.end, options & MARK_CLEARS_SOFT);
}

void marker_add(jref *slot, void *context)
{
    (void)context;
    push_unmarked(slot, &workers[0]);
}

void marker_add_roots(void)
{
    model_visit_roots(marking.unloads, marker_add, NULL);
}

void marker_add_cards(struct extent old)
{
    if (marking.parallel)
        marking.cards = old;
    else
        workers[0].card_bytes += cards_scan(old.start, old.end, 0, push_unmarked, &workers[0]);
}

bool marker_advance(size_t bytes)
{
    drain(bytes, FOLLOW_KEPT);
    return !work_stack_depth(&workers[0].stack);
}

static bool survives(jref *slot)
{
    return *slot - workers[0].start >= workers[0].length || bitmap_test(MARKS, *slot);
}

void marker_add_live_classes(void)
{
    if (marking.unloads)
        model_keep_live_classes(survives, marker_add, NULL);
}

static size_t keep(jref *slot, unsigned follow)
{
    marker_add(slot, NULL);
    return drain(SIZE_MAX, follow);
}

size_t marker_finish(void)
{
    marker_add_roots();
    if (marking.parallel) {
        shared.next_stripe = 0;
        workers_run(mark_as_worker);
    }
    drain(SIZE_MAX, FOLLOW_KEPT);
    references_process(
        &(struct tracer){marking.range.start, marking.range.end, survives, keep, .unloads = marking.unloads});
    marker_abandon();
    return marking.marked_bytes;
}

void marker_abandon(void)
{
    for (struct worker *worker = workers; worker < workers + WORKER_LIMIT && worker->stack.bottom; worker++) {
        worker->stack.top = worker->stack.bottom;
        work_stack_trim(&worker->stack);
    }
}

size_t marker_mark_heap(struct extent heap, const struct collection_request *request, bool parallel)
{
    unsigned options = (request->urge == URGE_LAST_RESORT ? MARK_CLEARS_SOFT : 0) | (parallel ? MARK_PARALLEL : 0);
    marker_begin(heap, options | MARK_UNLOADS);
    return marker_finish();
}
