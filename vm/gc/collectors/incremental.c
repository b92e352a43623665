/* incremental: marks in a pause, and then evacuates the sparse regions while the program runs.
 *
 * It is the smallest collector with a load barrier, and the example of docs/gc.md. */
#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/trace/region_compactor.h"
#include "vm/gc/trace/relocation.h"

/* How many regions may be in use before the next collection; the rest are for its copies. */
static uint32_t limit MACHINE_STATE;

static void set_limit(void)
{
    limit = regions.capacity - (regions.capacity - regions_in_use()) / 4;
}

static void create(void)
{
    regions_create(0, 256 << 10);
    set_limit();
}

static struct extent allocate(size_t least, size_t most, bool collected)
{
    uint32_t spare = collected || heap_is_relocating ? 0 : regions.count - limit;
    return regions_allocate(REGION_EDEN, least, most, spare);
}

static void relocate(bool to_the_end)
{
    concurrent_set_waiting(to_the_end);
    while (heap_is_relocating && (to_the_end || concurrent_is_due())) {
        if (!relocation_copy_step() && !relocation_update_step()) {
            size_t before = regions_used_bytes();
            relocation_end();
            pause_note_freed(before - regions_used_bytes());
            set_limit();
        }
        concurrent_book();
    }
}

static void advance(void)
{
    relocate(false);
}

static void collect(const struct collection_request *request)
{
    relocate(true);
    pause_begin_full(request);
    size_t before = regions_used_bytes();
    if (request->urge == URGE_ALLOCATION) {
        region_compactor_mark(request);
        relocation_begin(&(struct relocation){
            .destinations = {[REGION_EDEN] = REGION_OLD, [REGION_OLD] = REGION_OLD, [REGION_HUMONGOUS] = REGION_OLD},
            .least_garbage_bytes = gc_flags.collect_every ? 0 : regions.bytes / 4});
    } else {
        region_compactor_run(request);
    }
    size_t live = heap_is_relocating ? pause_work.marked_bytes : regions_used_bytes();
    regions_resize(policy_capacity(before, live, regions.capacity * regions.bytes));
    set_limit();
    pause_end();
    if (!regions_have_room(request->bytes, 0))
        relocate(true);
    if (request->urge == URGE_ALLOCATION && !regions_have_room(request->bytes, 0))
        collect(&(struct collection_request){URGE_WHOLE_HEAP, request->cause, request->bytes});
}

static uint32_t describe(struct heap_pool *pools)
{
    pools[0] = pool_figures(collector->pool, regions_used_bytes(), regions.capacity * regions.bytes, gc_flags.max_heap);
    return 1;
}

const struct collector incremental_collector = {
    .name = "incremental",
    .title = "Incremental",
    .barriers = {.resolve = relocation_resolve},
    .managers = {"Incremental"},
    .pool = "Incremental Heap",
    .create = create,
    .allocate = allocate,
    .give_back = regions_give_back,
    .collect = collect,
    .describe = describe,
    .holds = regions_hold,
    .advance = advance,
};
