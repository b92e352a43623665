/* The heap's side of the host's worker threads. */
#include "vm/gc/trace/workers.h"

#include "vm/gc/collector.h"
#include "vm/gc/flags.h"
#include "vm/gc/services.h"
#include "vm/gc/trace/work_stack.h"

struct gc_services gc_services;

uint32_t heap_workers_wanted(uint32_t processors)
{
    return collector->uses_workers
               ? (uint32_t)size_clamp(gc_flags.threads ? gc_flags.threads : processors, 1, WORKER_LIMIT)
               : 1;
}

uint32_t workers_count(void)
{
    return gc_services.workers ? (uint32_t)size_min(gc_services.workers->count, WORKER_LIMIT) : 1;
}

void workers_run(void (*task)(uint32_t worker))
{
    if (workers_count() == 1)
        task(0);
    else
        gc_services.workers->run(gc_services.workers, workers_count(), task);
}

void workers_relax(void)
{
    gc_services.workers->yield();
}
