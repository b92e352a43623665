/* immix: mark-region collection (Blackburn and McKinley, 2008). It frees by the line, and while it marks it
 * evacuates the blocks that were emptiest after the last collection, for as long as free blocks last.
 *
 * One depth-first trace does both. The first reference to reach an object decides: the object is copied if its block
 * is sparse, it is small and there is room; otherwise it is marked where it lies. The sweep then finds the free
 * lines from the marks.
 *
 * Invariants:
 * - An object that has been reached is either marked or forwarded, never both; a copy is marked, so it moves only
 *   once.
 * - Evacuation is optional for each object, so a collection needs no reserve and cannot fail.
 * - Marks cover every word of an object, so a line is free exactly if it has none. */
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/block_space.h"
#include "vm/gc/trace/work_stack.h"

#include <string.h>

/* One block in so many is kept from the program, to evacuate into. Large objects never move. */
enum { HEADROOM_DIVISOR = 40, LARGE_OBJECT_BYTES = 8 << 10 };

static struct block_space space MACHINE_STATE;
static struct work_stack gray MACHINE_STATE = WORK_STACK_AT(STACK_COLLECTOR);
/* Blocks with from 1 to so many live lines are being evacuated. */
static uint32_t sparse_lines MACHINE_STATE;

static void create(void)
{
    block_space_create(&space, gc_flags.initial_heap, gc_flags.max_heap);
    policy_create(gc_flags.initial_heap, gc_flags.max_heap);
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    size_t capacity = bump_capacity(&space.range);
    struct extent taken = block_space_take(&space, least, most, capacity / BLOCK_BYTES / HEADROOM_DIVISOR);
    if (taken.start || !collected)
        return taken;
    bump_resize(&space.range, policy_grow(capacity, size_max(least, capacity / 8)));
    return block_space_take(&space, least, most, 0);
}

static void give_back(struct extent unused)
{
    block_space_give_back(&space, unused);
}

static uint32_t choose_sparse_lines(const struct collection_request *request)
{
    size_t lines_by_fill[BLOCK_LINES + 1] = {0}, room = block_space_free_blocks(&space) * BLOCK_LINES;
    for (size_t block = 0; block < bump_used(&space.range) / BLOCK_BYTES; block++)
        lines_by_fill[space.live_lines[block]] += space.live_lines[block];
    uint32_t most = request->urge == URGE_ALLOCATION ? BLOCK_LINES / 2 : BLOCK_LINES - 1, lines = 0;
    for (size_t needed = 0; lines < most && needed < room;)
        needed += lines_by_fill[++lines];
    return gc_flags.collect_every ? BLOCK_LINES : lines;
}

static jref evacuate_if_sparse(jref object, size_t bytes)
{
    uint32_t lines = space.live_lines[block_of(&space, address_of(object))];
    if (!lines || lines > sparse_lines || bytes > LARGE_OBJECT_BYTES)
        return object;
    uintptr_t place = block_space_take(&space, bytes, bytes, 0).start;
    if (!place)
        return object;
    memcpy((void *)place, object_at(object), bytes);
    model_forward(object, ref_at(place));
    pause_work.copied_bytes += bytes;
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
    jref object = *slot = evacuate_if_sparse(*slot, bytes);
    bitmap_set_range(MARKS, object, ref_at(address_of(object) + bytes));
    pause_work.marked_bytes += bytes;
    work_stack_push(&gray, object);
}

static size_t keep(jref *slot, unsigned follow)
{
    size_t before = pause_work.marked_bytes;
    trace(slot, NULL);
    while (work_stack_depth(&gray))
        model_note_class(work_stack_scan_top(&gray, follow, trace, NULL));
    return pause_work.marked_bytes - before;
}

static void collect(const struct collection_request *request)
{
    pause_begin_full(request);
    size_t before = space.used_bytes;
    struct tracer tracer = {space.range.start, space.range.end, survives, keep, true};
    sparse_lines = choose_sparse_lines(request);
    block_space_begin_collection(&space);
    references_prepare(tracer.start, tracer.end, request->urge == URGE_LAST_RESORT);
    model_begin_unloading();
    model_visit_roots(true, trace, NULL);
    keep(&(jref){0}, FOLLOW_KEPT);
    references_process(&tracer);
    work_stack_trim(&gray);
    block_space_sweep(&space);
    bump_resize(&space.range, policy_capacity(before, space.used_bytes, bump_capacity(&space.range)));
    pause_end();
}

static uint32_t describe(struct heap_pool *pools)
{
    pools[0] = pool_figures(collector->pool, space.used_bytes, bump_capacity(&space.range), gc_flags.max_heap);
    return 1;
}

static bool holds(struct extent extent)
{
    return bump_holds(&space.range, extent) && space.states[block_of(&space, extent.start)] != BLOCK_FREE &&
           space.states[block_of(&space, extent.end - 1)] != BLOCK_FREE;
}

const struct collector immix_collector = {
    .name = "immix",
    .title = "Immix",
    .managers = {"Immix"},
    .pool = "Immix Heap",
    .create = create,
    .allocate = allocate,
    .give_back = give_back,
    .collect = collect,
    .describe = describe,
    .holds = holds,
};
