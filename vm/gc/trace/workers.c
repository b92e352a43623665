/* The heap's side of the host's worker threads. */
#include "vm/gc/trace/workers.h"

#include "vm/gc/services.h"

struct gc_services gc_services;

uint32_t workers_count(void)
{
    return gc_services.workers ? gc_services.workers->count : 1;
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
