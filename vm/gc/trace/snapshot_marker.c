/* Yuasa's deletion barrier over the marker.
 *
 * Invariants:
 * - An object that was reachable at the beginning is marked, is on the marker's stack, or is reachable from one that is
 *   by slots that have not been written since. The barrier keeps this by adding what a store overwrites.
 * - A weakly reachable object can come back only through a read of a referent, which adds it too.
 * - Memory that is free at the beginning has its marks set before it is used, so the marker takes new objects for done.
 *   Nothing that is unmarked moves. */
#include "vm/gc/trace/snapshot_marker.h"

#include "vm/gc/accounts.h"
#include "vm/gc/concurrent.h"
#include "vm/gc/metaspace.h"
#include "vm/gc/references.h"
#include "vm/gc/trace/marker.h"

/* A program can store for ever without allocating, so the barrier itself marks, or the stack would have no bound. */
enum { STEP_BYTES = 32 << 10, ADDITIONS_FOR_A_STEP = 256 };

static struct {
    bool is_whole_heap;
    uint32_t additions;
} snapshot MACHINE_STATE;

static void set_running(bool is_running)
{
    heap_watches_stores = regions.allocates_black = is_running;
}

void snapshot_marker_begin(bool is_whole_heap)
{
    snapshot.is_whole_heap = is_whole_heap;
    EACH_REGION (region) {
        region->mark_top = region->top;
        if (region->kind != REGION_FREE && region == regions.filling[region->kind])
            bitmap_set_range(MARKS, ref_at(region->top), ref_at(region_end(region)));
    }
    marker_begin(regions.range, MARK_COUNTS | (is_whole_heap ? MARK_UNLOADS : 0));
    marker_add_roots();
    set_running(true);
}

void snapshot_marker_keep(jref object)
{
    if (!object || bitmap_test(MARKS, object))
        return;
    marker_add(&object, NULL);
    if (++snapshot.additions % ADDITIONS_FOR_A_STEP == 0) {
        marker_advance(STEP_BYTES);
        concurrent_book();
    }
}

void snapshot_marker_before_store(jref holder, jref *slot, jref value)
{
    (void)holder;
    (void)value;
    accounts.program.watched_stores++;
    snapshot_marker_keep(*slot);
}

/* All of a program's data may hang from the static fields of a class that could be unloaded. */
bool snapshot_marker_step(void)
{
    if (!marker_advance(STEP_BYTES))
        return true;
    marker_add_live_classes();
    return !marker_advance(0);
}

void snapshot_marker_finish(void)
{
    set_running(false);
    references_prepare(regions.range.start, regions.range.end, false);
    marker_finish();
    if (snapshot.is_whole_heap)
        metaspace_resize(0);
}

void snapshot_marker_abandon(void)
{
    set_running(false);
    marker_abandon();
}
