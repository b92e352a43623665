/* Keeps the counts of work. */
#include "vm/gc/accounts.h"

#include "vm/gc/collector.h"
#include "vm/machine.h"

/* About what one core gets of a last-level cache. */
enum { CACHED_BYTES = 8 << 20 };

struct cost_totals accounts MACHINE_STATE;

static struct {
    uint64_t tick, allocated_at_pause;
} noted MACHINE_STATE;

void accounts_move(struct gc_work *work, struct gc_work *total)
{
    for (size_t i = 0; i < WORK_KINDS; i++)
        total->counts[i] += work->counts[i];
    *work = (struct gc_work){0};
}

void accounts_note_ticks(void)
{
    struct gc_work *program = &accounts.program;
    uint64_t now = machine_tick(), ticks = now - size_min(now, noted.tick);
    noted.tick = now;
    accounts.allocation_area += (double)accounts.allocated_bytes * (double)ticks;
    program->ticks += ticks;
    program->card_ticks += barriers.marks_cards ? ticks : 0;
    program->watched_ticks += heap_watches_stores ? ticks : 0;
    program->guarded_ticks += barriers.resolve ? ticks : 0;
    program->relocating_ticks += heap_is_relocating ? ticks : 0;
}

void accounts_note_allocation(int64_t bytes)
{
    struct gc_work *program = &accounts.program;
    accounts.allocated_bytes += (uint64_t)bytes;
    program->refills += bytes > 0;
    if (bytes > 0 && accounts.allocated_bytes > noted.allocated_at_pause + CACHED_BYTES)
        program->distant_bytes += (uint64_t)bytes;
}

void accounts_note_pause(void)
{
    noted.allocated_at_pause = accounts.allocated_bytes;
}

const struct cost_totals *costs_so_far(void)
{
    accounts_note_ticks();
    return &accounts;
}
