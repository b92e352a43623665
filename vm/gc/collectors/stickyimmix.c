/* stickyimmix: Immix with generations by sticky mark bits (Demers and others, 1990; Blackburn and McKinley, 2008).
 *
 * Young objects lie between the old ones, wherever lines are free. A minor collection keeps the marks of the last one,
 * so it traces only what is new, from the roots and the dirty cards, and copies that together while free blocks last.
 * All that survives it is old. Only a collection of the whole heap clears the marks.
 *
 * Invariants, outside a pause:
 * - An object is old exactly if it is marked, and it is then in STARTS.
 * - An old slot that refers to a young object is on a dirty card. */
#include "vm/gc/flags.h"
#include "vm/gc/object_model.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/spaces/side_tables.h"
#include "vm/gc/trace/block_tracer.h"

/* The whole heap is collected when less than one part in so many is left of what its last collection freed. */
enum { LEAST_FREE_DIVISOR = 4 };

static struct block_space space MACHINE_STATE;
static size_t old_bytes MACHINE_STATE, nursery_bytes MACHINE_STATE, free_after_major MACHINE_STATE;

static size_t free_bytes(void)
{
    return bump_capacity(&space.range) - space.used_bytes;
}

/* As Appel's nursery, it leaves half of what is free for the copies. */
static void size_nursery(size_t wanted)
{
    old_bytes = space.used_bytes;
    nursery_bytes = size_max(wanted ?: size_min(gc_flags.max_new_size ?: SIZE_MAX, free_bytes() / 2), CHUNK_BYTES);
}

static void create(void)
{
    block_space_create(&space, gc_flags.initial_heap, gc_flags.max_heap);
    policy_create(gc_flags.initial_heap, gc_flags.max_heap);
    free_after_major = free_bytes();
    size_nursery(0);
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    if (!collected && space.used_bytes >= old_bytes + nursery_bytes)
        return NO_EXTENT;
    return block_space_allocate(&space, least, most, collected);
}

static struct extent allocate_old(size_t bytes)
{
    struct extent taken =
        free_bytes() > 2 * nursery_bytes / 3 ? block_space_allocate(&space, bytes, bytes, false) : NO_EXTENT;
    if (taken.start) {
        bitmap_set_range(MARKS, ref_at(taken.start), ref_at(taken.end));
        bitmap_set(STARTS, ref_at(taken.start));
    }
    return taken;
}

static void give_back(struct extent unused)
{
    block_space_give_back(&space, unused);
}

static void collect_young(const struct collection_request *request)
{
    pause_begin(GC_MINOR, "Young", request->cause, "the nursery is tried first");
    block_tracer_run(&space, request, BLOCKS_UNMARKED);
    pause_event.promoted_bytes = pause_work.marked_bytes;
    size_nursery(policy_nursery(nursery_bytes, gc_flags.max_heap, pause_work.marked_bytes));
    pause_end();
}

static void collect_all(const struct collection_request *request, const char *reason)
{
    pause_begin(GC_FULL, "Full", request->cause, reason);
    size_t before = space.used_bytes;
    block_tracer_run(&space, request, BLOCKS_ALL_WITH_STARTS);
    bump_resize(&space.range, policy_capacity(before, space.used_bytes, bump_capacity(&space.range)));
    free_after_major = free_bytes();
    size_nursery(0);
    pause_end();
}

static void collect(const struct collection_request *request)
{
    if (request->urge != URGE_ALLOCATION) {
        collect_all(request, "requested");
        return;
    }
    collect_young(request);
    if (free_bytes() < free_after_major / LEAST_FREE_DIVISOR)
        collect_all(request, "old objects have taken most of what was free");
    else if (!block_space_has_run(&space, request->bytes))
        collect_all(request, "no free blocks hold the allocation");
}

static uint32_t describe(struct heap_pool *pools)
{
    pools[0] = pool_figures(collector->pool, space.used_bytes, bump_capacity(&space.range), gc_flags.max_heap);
    return 1;
}

static bool holds(struct extent extent)
{
    return block_space_holds(&space, extent);
}

static const char *fault_of_slot(jref holder, const jref *slot)
{
    if (!bitmap_test(MARKS, holder))
        return NULL;
    if (!bitmap_test(STARTS, holder))
        return "is in an old object that its cards cannot find";
    return bitmap_test(MARKS, *slot) || *heap_card(slot) == CARD_DIRTY ? NULL
                                                                       : "refers to a young object from a clean card";
}

const struct collector stickyimmix_collector = {
    .name = "stickyimmix",
    .title = "Sticky Immix",
    .barriers = {.marks_cards = true},
    .managers = {"Sticky Immix Minor", "Sticky Immix Major"},
    .pool = "Sticky Immix Heap",
    .create = create,
    .allocate = allocate,
    .give_back = give_back,
    .collect = collect,
    .describe = describe,
    .holds = holds,
    .allocate_old = allocate_old,
    .fault_of_slot = fault_of_slot,
};
