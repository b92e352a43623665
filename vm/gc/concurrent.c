/* Keeps concurrent work in step with the program. */
#include "vm/gc/concurrent.h"

#include "vm/gc/log.h"
#include "vm/gc/pause.h"
#include "vm/gc/services.h"
#include "vm/gc/uptime.h"

/* Work that is owed for longer than this is forgotten, since a slice holds the program up. */
enum { LONGEST_SLICE_NANOS = 1000000 };

struct stretch {
    uint64_t start, cost;
};

static struct {
    uint64_t paid_until; /* the program's time up to which work has been done */
    struct stretch cycle, phase;
    const char *phase_name;
    bool is_waiting;
} concurrent MACHINE_STATE;

static uint64_t duration_of(struct stretch stretch)
{
    return size_max(heap_modelled_time() - stretch.start, stretch.cost);
}

static void announce(bool is_working)
{
    if (gc_services.works_concurrently)
        gc_services.works_concurrently(is_working);
}

void concurrent_end_slice(void)
{
    announce(false);
}

void concurrent_begin_cycle(void)
{
    concurrent.paid_until = costs_program_nanos();
    concurrent.cycle = (struct stretch){heap_modelled_time(), 0};
    gc_log_cycle_begin();
}

void concurrent_end_phase(void)
{
    if (concurrent.phase_name)
        gc_log_concurrent_end(concurrent.phase_name, duration_of(concurrent.phase));
    concurrent.phase_name = NULL;
}

void concurrent_begin_phase(const char *name)
{
    concurrent_end_phase();
    concurrent.phase_name = name;
    concurrent.phase = (struct stretch){heap_modelled_time(), 0};
    gc_log_concurrent_begin(name);
}

bool concurrent_is_due(void)
{
    uint64_t now = costs_program_nanos();
    concurrent.paid_until = size_max(concurrent.paid_until, now - size_min(now, LONGEST_SLICE_NANOS));
    if (concurrent.paid_until < now)
        announce(true);
    return concurrent.paid_until < now;
}

uint64_t concurrent_book(void)
{
    uint64_t nanos = pause_book_concurrent_work();
    if (concurrent.is_waiting)
        uptime_note_stall(nanos);
    else
        concurrent.paid_until += nanos;
    concurrent.cycle.cost += nanos;
    concurrent.phase.cost += nanos;
    return nanos;
}

void concurrent_set_waiting(bool is_on)
{
    concurrent.is_waiting = is_on;
    if (is_on)
        announce(true);
}

uint64_t concurrent_cost(void)
{
    return concurrent.cycle.cost;
}

uint64_t concurrent_duration(void)
{
    return duration_of(concurrent.cycle);
}
