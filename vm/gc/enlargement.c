/* Hands the heap to markcompact, which needs nothing of its predecessor but clear marks. */
#include "vm/control/heap.h"

#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/spaces/side_tables.h"
#include "vm/gc/spaces/single_space.h"
#include "vm/gc/trace/marker.h"

static bool has_taken_over MACHINE_STATE;

void heap_enlarge(size_t limit_bytes, uintptr_t top)
{
    if (has_taken_over)
        top = single_space.top;
    has_taken_over = true;
    collector = collector_named("markcompact");
    /* Compiled code keeps its barriers, which then do nothing but dirty cards that nobody reads. */
    heap_watches_stores = false;
    size_t used = top - ARENA_HEAP_START;
    gc_flags.max_heap = gc_flags.initial_heap = align_up(size_max(limit_bytes, used), CHUNK_BYTES);
    gc_flags.ignore_explicit = gc_flags.verify_before = gc_flags.verify_after = false;
    cards_young_start = 0;
    marker_abandon();
    collector->create();
    marks_clear(single_space.start, single_space.end);
    bump_take(&single_space, used, used);
    pause_create();
}
