/* refcount: deferred reference counting, with a backup trace for cycles that -XX:-CollectCycles turns off.
 *
 * The barrier counts stores into counted objects, and nothing else: most objects die before they are ever counted,
 * and cost nothing. A pause pins what the roots refer to, counts all that this newly reaches, releases the objects
 * whose count is zero and in turn what they held, sweeps, and takes the pins off again.
 *
 * Invariants:
 * - An object is counted, and marked in MARKS, from when a counted object or a pause's roots first refer to it.
 * - Its count is then the number of fields of counted objects that refer to it, referents left out. Pins add to it
 *   only during a pause.
 * - So what a counted object holds strongly is counted, and what is unmarked at the sweep is garbage.
 * - A counted object whose count is zero is in QUEUED. It may have been counted up since, so the pause looks again.
 * - Counts never stick: what the header cannot hold is in EXCESS. No object moves. */
#include "vm/gc/accounts.h"
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/swept_heap.h"
#include "vm/gc/trace/work_stack.h"

/* For each 16 bytes: by how much the count of the object there exceeds what its header holds, if that is full. */
#define EXCESS COLLECTOR_TABLE(uint32_t)
/* The objects whose counts have been zero since the last pause; roots may still refer to them. A heap without
 * generations has no other use for this table. */
#define QUEUED STARTS

/* A list of them all could take half as much memory as they do. */
enum { LISTED_ZEROES_LIMIT = 64 << 10 };

/* Counted, but their fields not yet. */
static struct work_stack fresh MACHINE_STATE = WORK_STACK_AT(STACK_COPYING);
/* Some of QUEUED, how many more there are, and where the search for those goes on. */
static struct work_stack zeroes MACHINE_STATE = WORK_STACK_AT(STACK_COLLECTOR);
static size_t unlisted_zeroes MACHINE_STATE;
static jref last_found_zero MACHINE_STATE;
/* One entry for each count that lasts only until the pause ends. */
static struct work_stack pins MACHINE_STATE = WORK_STACK_AT(STACK_COLLECTOR_SECOND);

static size_t counted_objects MACHINE_STATE, far_references MACHINE_STATE; /* not booked yet */
static size_t counted_bytes MACHINE_STATE, bytes_after_trace MACHINE_STATE;

static void count_up(jref *slot, void *context)
{
    (void)context;
    jref object = *slot;
    if (!object)
        return;
    uint8_t *bits = header_bits(object);
    if (!bitmap_test(MARKS, object)) {
        size_t bytes = object_size(object);
        bitmap_set_range(MARKS, object, ref_at(address_of(object) + bytes));
        counted_bytes += bytes;
        counted_objects++;
        *bits = (*bits & (uint8_t)~HEADER_COUNT) | 1;
        work_stack_push(&fresh, object);
    } else if ((*bits & HEADER_COUNT) == HEADER_COUNT) {
        EXCESS[object / 2]++;
    } else if ((++*bits & HEADER_COUNT) == HEADER_COUNT) {
        arena_use(&EXCESS[object / 2], sizeof *EXCESS);
        EXCESS[object / 2] = 0;
    }
}

static void count_down(jref *slot, void *context)
{
    (void)context;
    jref object = *slot;
    if (!object)
        return;
    uint8_t *bits = header_bits(object);
    if ((*bits & HEADER_COUNT) == HEADER_COUNT && EXCESS[object / 2]) {
        EXCESS[object / 2]--;
    } else if (!(--*bits & HEADER_COUNT) && !bitmap_test(QUEUED, object)) {
        bitmap_set(QUEUED, object);
        if (work_stack_depth(&zeroes) < LISTED_ZEROES_LIMIT)
            work_stack_push(&zeroes, object);
        else
            unlisted_zeroes++;
    }
}

static void pin(jref *slot, void *context)
{
    if (!*slot)
        return;
    count_up(slot, context);
    work_stack_push(&pins, *slot);
}

static void count_field(jref *slot, void *last_followed)
{
    far_references += *slot && pause_leads_far(slot, last_followed);
    count_up(slot, NULL);
}

static void count_fields(unsigned follow)
{
    while (work_stack_depth(&fresh)) {
        jref object = work_stack_scan_top(&fresh, FOLLOW_NONE, count_field, &(jref){0});
        model_note_class(object);
        if (model_is_reference(object) && model_follows(object, follow))
            pin(model_referent(object), NULL);
    }
}

static void count_store(jref holder, jref *slot, jref value)
{
    accounts.program.watched_stores++;
    if (!bitmap_test(MARKS, holder) || (slot == model_referent(holder) && model_is_reference(holder)))
        return;
    count_up(&value, NULL);
    count_fields(FOLLOW_NONE);
    count_down(slot, NULL);
}

static void create(void)
{
    swept_heap_create();
    heap_watches_stores = true;
}

static jref find_unlisted_zero(void)
{
    jref start = ref_at(swept_heap.range.start), end = ref_at(swept_heap.range.top);
    jref found = bitmap_find(QUEUED, true, (jref)size_max(last_found_zero, start), end);
    unlisted_zeroes--;
    return last_found_zero = found < end ? found : bitmap_find(QUEUED, true, start, end);
}

/* Null if there is none. */
static jref take_zero(void)
{
    if (!work_stack_depth(&zeroes) && !unlisted_zeroes)
        return 0;
    jref object = work_stack_depth(&zeroes) ? (jref)work_stack_pop(&zeroes) : find_unlisted_zero();
    bitmap_clear_range(QUEUED, object, object + 1);
    return object;
}

/* The objects stay intact until the sweep, so a reference or a finalizer can have them counted again. */
static void release_zeroes(void)
{
    for (jref object; (object = take_zero());) {
        if (*header_bits(object) & HEADER_COUNT)
            continue;
        size_t bytes = object_size(object);
        bitmap_clear_range(MARKS, object, ref_at(address_of(object) + bytes));
        counted_bytes -= bytes;
        counted_objects++;
        pause_work.marked_bytes += bytes;
        model_visit(object, FOLLOW_NONE, count_down, NULL);
    }
}

static bool survives(jref *slot)
{
    return bitmap_test(MARKS, *slot);
}

static size_t keep(jref *slot, unsigned follow)
{
    size_t before = counted_bytes;
    pin(slot, NULL);
    count_fields(follow);
    pause_work.marked_bytes += counted_bytes - before;
    return counted_bytes - before;
}

static void book_counting(struct gc_work *work)
{
    work->counted_objects += counted_objects;
    work->far_references += far_references;
    counted_objects = far_references = 0;
}

static void count_from_roots(const struct collection_request *request, bool unload)
{
    struct tracer tracer = {swept_heap.range.start, swept_heap.range.top, survives, keep, .unloads = unload};
    references_prepare(tracer.start, tracer.end, request->urge == URGE_LAST_RESORT);
    size_t before = counted_bytes;
    book_counting(&accounts.program);
    if (unload)
        model_begin_unloading();
    model_visit_roots(unload, pin, NULL);
    count_fields(FOLLOW_KEPT);
    pause_work.marked_bytes += counted_bytes - before;
    release_zeroes();
    references_process(&tracer);
    swept_heap_sweep(counted_bytes);
    while (work_stack_depth(&pins))
        count_down(&(jref){(jref)work_stack_pop(&pins)}, NULL);
    book_counting(&pause_work);
    work_stack_trim(&fresh);
    work_stack_trim(&pins);
}

/* With every count forgotten, counting from the roots is a trace. */
static void collect_cycles(const struct collection_request *request, const char *reason)
{
    pause_begin(GC_FULL, "Full", request->cause, reason);
    size_t before = swept_heap.used;
    while (take_zero())
        continue;
    marks_clear(swept_heap.range.start, swept_heap.range.top);
    counted_bytes = 0;
    count_from_roots(request, true);
    bytes_after_trace = counted_bytes;
    swept_heap_resize(before);
    pause_end();
}

static void collect(const struct collection_request *request)
{
    if (gc_flags.collect_cycles && request->urge != URGE_ALLOCATION) {
        collect_cycles(request, "requested");
        return;
    }
    pause_begin(GC_MINOR, "Counting", request->cause, "counts are cheaper than a trace");
    size_t before = swept_heap.used;
    count_from_roots(request, false);
    if (!gc_flags.collect_cycles)
        swept_heap_resize(before);
    pause_end();
    if (gc_flags.collect_cycles && counted_bytes > (bytes_after_trace + bump_capacity(&swept_heap.range)) / 2)
        collect_cycles(request, "counted objects took half of what the last trace left free");
}

const struct collector refcount_collector = {
    .name = "refcount",
    .title = "Reference Counting",
    .barriers = {.before_store = count_store},
    .managers = {"ReferenceCounting", "CycleCollection"},
    .pool = "Counted Heap",
    .create = create,
    .allocate = swept_heap_allocate,
    .give_back = swept_heap_give_back,
    .collect = collect,
    .describe = swept_heap_describe,
    .holds = swept_heap_holds,
};
