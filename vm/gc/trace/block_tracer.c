/* One depth-first trace both marks and evacuates. The first reference to reach an object decides: the object is copied
 * if it is young or its block is sparse, it is small and there is room; otherwise it is marked where it lies.
 *
 * Invariants:
 * - An object that has been reached is either marked or forwarded, never both; a copy is marked, so it moves only
 *   once.
 * - Evacuation is optional for each object, so a collection needs no reserve and cannot fail.
 * - Marks cover every word of an object, so a line is free exactly if it has none. */
#include "vm/gc/trace/block_tracer.h"

#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/trace/work_stack.h"

/* Larger objects never move. */
enum { LARGE_OBJECT_BYTES = 8 << 10 };

static struct block_space *space MACHINE_STATE;
static struct work_stack gray MACHINE_STATE = WORK_STACK_AT(STACK_COLLECTOR);
/* Blocks with from 1 to so many live lines are being evacuated. */
static uint32_t sparse_lines MACHINE_STATE;
static bool is_minor MACHINE_STATE, keeps_starts MACHINE_STATE;

static uint32_t choose_sparse_lines(const struct collection_request *request)
{
    size_t lines_by_fill[BLOCK_LINES + 1] = {0}, room = block_space_free_blocks(space) * BLOCK_LINES;
    for (size_t block = 0; block < bump_used(&space->range) / BLOCK_BYTES; block++)
        lines_by_fill[space->live_lines[block]] += space->live_lines[block];
    uint32_t most = request->urge == URGE_ALLOCATION ? BLOCK_LINES / 2 : BLOCK_LINES - 1, lines = 0;
    for (size_t needed = 0; lines < most && needed < room;)
        needed += lines_by_fill[++lines];
    return gc_flags.collect_every ? BLOCK_LINES : lines;
}

static jref evacuate_if_worthwhile(jref object, size_t bytes)
{
    uint32_t lines = space->live_lines[block_of(space, address_of(object))];
    if ((!is_minor && (!lines || lines > sparse_lines)) || bytes > LARGE_OBJECT_BYTES)
        return object;
    uintptr_t place = block_space_take(space, bytes, bytes, 0).start;
    if (!place)
        return object;
    memcpy((void *)place, object_at(object), bytes);
    model_forward(object, ref_at(place));
    pause_work.copied_bytes += bytes;
    pause_work.copied_objects++;
    return ref_at(place);
}

static bool survives(jref *slot)
{
    if (bitmap_test(MARKS, *slot))
        return true;
    if (!(*header_bits(*slot) & HEADER_FORWARDED))
        return false;
    *slot = model_forwardee(*slot);
    return true;
}

static inline void trace(jref *slot, void *context)
{
    (void)context;
    if (!*slot || survives(slot))
        return;
    size_t bytes = object_size(*slot);
    jref object = *slot = evacuate_if_worthwhile(*slot, bytes);
    bitmap_set_range(MARKS, object, ref_at(address_of(object) + bytes));
    pause_work.marked_bytes += bytes;
    pause_work.block_objects++;
    work_stack_push(&gray, object);
}

static inline void trace_field(jref *slot, void *last_followed)
{
    if (!*slot)
        return;
    pause_work.references++;
    pause_work.far_references += pause_leads_far(slot, last_followed);
    trace(slot, NULL);
}

static size_t keep(jref *slot, unsigned follow)
{
    size_t before = pause_work.marked_bytes;
    trace(slot, NULL);
    while (work_stack_depth(&gray)) {
        jref object = work_stack_scan_top(&gray, follow, trace_field, &(jref){0});
        model_note_class(object);
        if (keeps_starts)
            bitmap_set(STARTS, object);
    }
    return pause_work.marked_bytes - before;
}

static bool is_young(jref object)
{
    return !bitmap_test(MARKS, object);
}

static void begin_minor(void)
{
    references_prepare_those(is_young);
    pause_work.card_bytes += cards_scan(space->range.start, space->range.top, CARDS_CLEAN, trace, NULL);
}

static void begin_major(const struct collection_request *request)
{
    sparse_lines = choose_sparse_lines(request);
    marks_clear(space->range.start, space->range.top);
    if (keeps_starts) {
        bitmap_clear_range(STARTS, ref_at(space->range.start), ref_at(space->range.top));
        cards_fill(space->range.start, space->range.top, 0);
    }
    references_prepare(space->range.start, space->range.end, request->urge == URGE_LAST_RESORT);
    model_begin_unloading();
}

void block_tracer_run(struct block_space *blocks, const struct collection_request *request, enum block_scope scope)
{
    space = blocks;
    is_minor = scope == BLOCKS_UNMARKED;
    keeps_starts = scope != BLOCKS_ALL;
    block_space_begin_collection(space);
    if (is_minor)
        begin_minor();
    else
        begin_major(request);
    model_visit_roots(!is_minor, trace, NULL);
    keep(&(jref){0}, FOLLOW_KEPT);
    references_process(&(struct tracer){space->range.start, space->range.end, survives, keep, .unloads = !is_minor});
    work_stack_trim(&gray);
    block_space_sweep(space, is_minor);
}
