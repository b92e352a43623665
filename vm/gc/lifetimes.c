/* Finds what was alive at past instants, after the idea of Merlin (Hertz and others, 2002).
 *
 * Between two collections a log gets every reference that a store overwrites or a read of a referent yields, and at
 * each point the roots. An object was alive at a point exactly if it had been born by then, and can now be reached from
 * the roots or from what was logged since: follow a path of that time, and take its last edge that is gone. So one
 * marking that goes through the log backwards serves all points. Objects lie in the order of their birth. */
#include "vm/gc/lifetimes.h"

#include "vm/gc/accounts.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/single_space.h"
#include "vm/gc/trace/marker.h"
#include "vm/gc/trace/work_stack.h"
#include "vm/machine.h"

/* Points are so far apart, in allocated bytes: a part of what the last collection left, and no less than the least. */
enum { POINTS_FOR_THE_LIVE_BYTES = 48, LEAST_STEP_BYTES = 256 << 10 };
/* In HEADER_COUNT, for which markcompact has no use. */
enum { STORED = 1, LOGGED_SINCE_POINT = 2 };
/* HotSpot's EliminateAllocationArraySizeLimit, in elements of 8 bytes. */
enum { SMALL_OBJECT_BYTES = ARRAY_HEADER_BYTES + 64 * 8 };

static struct {
    bool is_on;
    VECTOR(struct lifetime_point) points;
    uintptr_t first_new; /* since the last collection; 0 until that is known */
    uint64_t unstored_bytes;
} trace MACHINE_STATE;

/* References; and for each point its heap's top, in the upper half. */
static struct work_stack history MACHINE_STATE = WORK_STACK_AT(STACK_COLLECTOR);

void lifetimes_trace(void)
{
    trace.is_on = true;
}

static void log_object(jref object)
{
    if (!object || *header_bits(object) & LOGGED_SINCE_POINT)
        return;
    *header_bits(object) |= LOGGED_SINCE_POINT;
    work_stack_push(&history, object);
}

static void log_store(jref holder, jref *slot, jref value)
{
    (void)holder;
    if (value)
        *header_bits(value) |= STORED;
    log_object(*slot);
}

static void log_root(jref *slot, void *context)
{
    (void)context;
    log_object(*slot);
}

void lifetimes_create(void)
{
    if (!trace.is_on)
        return;
    barriers.before_store = log_store;
    barriers.read_weakly = log_object;
    heap_watches_stores = true;
}

static void forget_logged(void)
{
    for (const uint64_t *entry = history.top; entry-- > history.bottom && (jref)*entry;)
        *header_bits((jref)*entry) &= (uint8_t)~LOGGED_SINCE_POINT;
}

static void add_point(size_t waiting_bytes)
{
    const struct cost_totals *totals = costs_so_far();
    struct lifetime_point point = {machine_tick(), totals->allocated_bytes, .allocation_area = totals->allocation_area,
                                   .waiting_bytes = waiting_bytes};
    vector_push(&trace.points, point);
    forget_logged();
    work_stack_push(&history, (uint64_t)ref_at(single_space.top) << 32);
    roots_visit(log_root, NULL);
    references_visit_roots(log_root, NULL);
}

bool lifetimes_are_traced(void)
{
    return trace.is_on;
}

void lifetimes_note_refill(size_t waiting_bytes)
{
    if (!trace.is_on)
        return;
    if (!trace.first_new)
        trace.first_new = single_space.top;
    uint64_t last = trace.points.count ? trace.points.items[trace.points.count - 1].allocated_bytes : 0;
    size_t step = size_max((trace.first_new - single_space.start) / POINTS_FOR_THE_LIVE_BYTES, LEAST_STEP_BYTES);
    if (!trace.points.count || accounts.allocated_bytes + waiting_bytes - last >= step)
        add_point(waiting_bytes);
}

static uint64_t marked_bytes_below(jref top)
{
    uint64_t words = 0;
    for (jref word = ref_at(single_space.start); word < top; word += BITMAP_WORD_BITS)
        words += bitmap_word_count(MARKS[word / BITMAP_WORD_BITS] & bitmap_first_mask(word, top));
    return words * OBJECT_ALIGNMENT;
}

static void count_unstored(void)
{
    for (uintptr_t at = trace.first_new ?: single_space.top, bytes; at < single_space.top; at += bytes) {
        bytes = object_size(ref_at(at));
        if (bytes <= SMALL_OBJECT_BYTES && !(*header_bits(ref_at(at)) & STORED) && !bitmap_test(MARKS, ref_at(at)))
            trace.unstored_bytes += bytes;
    }
    trace.first_new = 0;
}

/* Returns the cost of collecting a byte. Those alive at the points are taken to be like those alive now, and to move as
 * often as in the collections so far. */
static double mark_the_living(void)
{
    pause_work = (struct gc_work){0};
    marker_begin((struct extent){single_space.start, single_space.top}, 0);
    marker_add_roots();
    marker_advance(SIZE_MAX);
    struct gc_work work = pause_work;
    work.root_bytes = work.reference_objects = 0;
    work.compacted_bytes = work.ranked_bytes = work.marked_bytes;
    work.compacted_objects = work.marked_objects;
    struct heap_statistics so_far = heap_statistics();
    work.copied_bytes =
        (uint64_t)((double)work.marked_bytes * (double)(so_far.copied_bytes + 1) / (double)(so_far.marked_bytes + 1));
    return (double)costs_nanos_of(&work) / (double)size_max(work.marked_bytes, 1);
}

void lifetimes_settle(void)
{
    if (!trace.is_on)
        return;
    add_point(0);
    forget_logged();
    double nanos_a_byte = mark_the_living();
    /* A compaction visits the roots once more. */
    uint64_t fixed_nanos = costs_nanos_of(&(struct gc_work){
        .pauses = 1, .root_bytes = 2 * pause_work.root_bytes, .reference_objects = pause_work.reference_objects});
    count_unstored();
    for (struct lifetime_point *point = trace.points.items + trace.points.count; work_stack_depth(&history);) {
        uint64_t entry = work_stack_pop(&history);
        if ((jref)entry) {
            marker_add(&(jref){(jref)entry}, NULL);
            continue;
        }
        marker_advance(SIZE_MAX);
        point--;
        point->live_bytes = marked_bytes_below((jref)(entry >> 32));
        point->collection_nanos = fixed_nanos + (uint64_t)(nanos_a_byte * (double)point->live_bytes);
    }
    marker_abandon();
    marks_clear(single_space.start, single_space.top);
    work_stack_trim(&history);
    pause_work = (struct gc_work){0};
}

struct lifetimes lifetimes_finish(void)
{
    heap_retire_buffer();
    lifetimes_settle();
    return (struct lifetimes){trace.points.items, trace.points.count, trace.unstored_bytes};
}
