/* markcompact: marks what lives, and slides it to the start of the heap.
 *
 * Objects keep their order, and all free memory is one run above them. The work is that of vm/gc/trace/marker.c and
 * vm/gc/trace/compactor.c, which leaves the marks clear for the next collection. */
#include "vm/gc/log.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/single_space.h"
#include "vm/gc/trace/compactor.h"
#include "vm/gc/trace/marker.h"

static void collect(const struct collection_request *request)
{
    pause_begin_full(request);
    struct bump_space *space = &single_space;
    size_t before = bump_used(space);
    gc_log_phase(PHASE_MARK);
    marker_mark_heap((struct extent){space->start, space->top}, request, false);
    compactor_slide(&space, 1, false);
    single_space_resize(before);
    pause_end();
}

const struct collector markcompact_collector = {
    .name = "markcompact",
    .title = "Mark Compact",
    .managers = {"MarkCompact"},
    .pool = "MarkCompact Heap",
    .create = single_space_create,
    .allocate = single_space_allocate,
    .give_back = single_space_give_back,
    .collect = collect,
    .describe = single_space_describe,
    .holds = single_space_holds,
};
