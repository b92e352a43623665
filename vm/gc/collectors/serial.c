/* serial: HotSpot's Serial collector. A copying young generation over a card table, and a mark-compact old one.
 *
 * A minor collection scavenges Eden and one survivor space into the other, from the roots and the dirty cards, and
 * promotes what is old enough or does not fit. A full one slides both generations down into the old one, as far as
 * they fit. vm/gc/spaces/tenured.c chooses between them.
 *
 * Invariants:
 * - Outside a pause, every old slot that refers to a young object is on a dirty card.
 * - A minor collection starts only if the survivor space that it fills is empty.
 * - A failed promotion can leave live objects in Eden and both survivor spaces, so a full collection follows at
 *   once. */
#include "vm/gc/spaces/tenured.h"

static void create(void)
{
    tenured_create(false);
}

static uintptr_t promote(size_t bytes)
{
    if (tenured.top + bytes > tenured.declared) {
        bump_grow_for(&tenured, bytes);
        return bump_take(&tenured, bytes, bytes).start;
    }
    tenured.top += bytes;
    return tenured.top - bytes;
}

static bool collect_young(void)
{
    return young_scavenge((struct extent){tenured.start, tenured.top}, promote);
}

static void after_full(void)
{
    young_resize_beside(bump_capacity(&tenured));
}

static void collect(const struct collection_request *request)
{
    tenured_collect(request, &(struct tenured_scheme){collect_young, after_full, .parallel = false});
}

static uint32_t describe(struct heap_pool *pools)
{
    young_describe(pools, "Eden Space", "Survivor Space");
    pools[2] = bump_pool(&tenured, "Tenured Gen", generations.old_max);
    return 3;
}

const struct collector serial_collector = {
    .name = "serial",
    .title = "Serial",
    .barriers = {.marks_cards = true},
    .managers = {"Copy", "MarkSweepCompact"},
    .young = {"DefNew", "def new generation"},
    .old = {"Tenured", "tenured generation"},
    .create = create,
    .allocate = tenured_allocate,
    .give_back = young_give_back,
    .collect = collect,
    .describe = describe,
    .allocate_old = tenured_allocate_old,
    .young_layout = young_layout,
    .holds = tenured_holds,
};
