/* Natives that ask for a collection or for the heap's figures: java.lang.Runtime's, and RMI's. */
#include "vm/archive.h"
#include "vm/gc/heap.h"
#include "vm/gc/statistics.h"
#include "vm/natives/native.h"
#include "vm/world/world.h"

NATIVE(runtime_gc, "java/lang/Runtime.gc()V")
{
    heap_collect_explicitly();
    return NO_VALUE;
}

NATIVE(runtime_free_memory, "java/lang/Runtime.freeMemory()J")
{
    struct memory_usage heap = heap_statistics().heap;
    return long_value(world_settle(heap.committed - heap.used));
}

NATIVE(runtime_total_memory, "java/lang/Runtime.totalMemory()J")
{
    return long_value(world_settle(heap_statistics().heap.committed));
}

NATIVE(runtime_max_memory, "java/lang/Runtime.maxMemory()J")
{
    return long_value(world_settle(heap_statistics().heap.max));
}

static int64_t inspection_seen MACHINE_STATE, seen_at MACHINE_STATE;

/* By the wall clock, as RMI sleeps on the answer; the modelled time would stand still meanwhile. */
NATIVE(rmi_inspection_age, "sun/rmi/transport/GC.maxObjectInspectionAge()J")
{
    int64_t now = WORLD_ASK(steady_clock), inspection = world_settle((int64_t)heap_statistics().last_full_nanos);
    if (!seen_at || inspection != inspection_seen) {
        inspection_seen = inspection;
        seen_at = now;
    }
    return long_value((now - seen_at) / 1000000);
}

ARCHIVE_PART(inspection_age)
{
    ARCHIVE_NUMBER(archive, inspection_seen);
    ARCHIVE_NUMBER(archive, seen_at);
}
