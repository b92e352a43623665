/* marksweep: marks what lives, and lists the rest as holes. No object ever moves.
 *
 * The sweep is done within the pause, and finds the holes as runs of unmarked words. Between collections no mark is
 * set. vm/gc/spaces/swept_heap.c says how a large array finds room in a fragmented heap. */
#include "vm/gc/pause.h"
#include "vm/gc/spaces/side_tables.h"
#include "vm/gc/spaces/swept_heap.h"
#include "vm/gc/trace/marker.h"

static void collect(const struct collection_request *request)
{
    pause_begin_full(request);
    struct extent heap = {swept_heap.range.start, swept_heap.range.top};
    size_t before = swept_heap.used;
    swept_heap_sweep(marker_mark_heap(heap, request, false));
    marks_clear(heap.start, heap.end);
    swept_heap_resize(before);
    pause_end();
}

const struct collector marksweep_collector = {
    .name = "marksweep",
    .title = "Mark Sweep",
    .managers = {"MarkSweep"},
    .pool = "MarkSweep Heap",
    .create = swept_heap_create,
    .allocate = swept_heap_allocate,
    .give_back = swept_heap_give_back,
    .collect = collect,
    .describe = swept_heap_describe,
    .holds = swept_heap_holds,
};
