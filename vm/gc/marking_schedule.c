/* HotSpot's adaptive initiating occupancy, and one rule that is not HotSpot's: a cycle that would end too late paces
 * the program, where HotSpot lets the heap fill and compacts it. */
#include "vm/gc/marking_schedule.h"

#include "vm/gc/accounts.h"
#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/pacing.h"
#include "vm/gc/pause_goal.h"

/* The first is HotSpot's G1AdaptiveIHOPNumInitialSamples. */
enum { CYCLES_TO_LEARN = 3, LONGEST_DELAY_NANOS = 1000000 };

static struct {
    struct prediction cycle_nanos, nanos_an_old_byte;
    struct prediction growth_a_nano, growth_a_byte; /* of the old regions, as the program runs and as it allocates */
} learnt MACHINE_STATE;

struct progress_mark {
    uint64_t program_nanos, allocated_bytes;
    size_t old_bytes;
};

static struct progress_mark last_pause MACHINE_STATE;

static struct {
    struct progress_mark start;
    bool has_ended;
    size_t most_old_bytes; /* by which it must end, or 0 while it is in time */
} cycle MACHINE_STATE;

static struct progress_mark now(void)
{
    return (struct progress_mark){costs_program_nanos(), accounts.allocated_bytes, regions_old_bytes()};
}

/* A late cycle gets half of the room. What died after it began is for the next one to find, which needs room too. */
static void check_lateness(void)
{
    size_t room = gc_flags.max_heap - regions_old_bytes(), reserve = gc_flags.max_heap / 100 * gc_flags.reserve_percent;
    double growth = (double)pacing_nanos_left() * learnt.growth_a_nano.average;
    if (gc_flags.g1_paces && !cycle.has_ended && !cycle.most_old_bytes && growth > (double)room - (double)reserve)
        cycle.most_old_bytes = regions_old_bytes() + room / 2;
}

void marking_schedule_note_pause(bool was_young_only)
{
    struct progress_mark before = last_pause;
    last_pause = now();
    double growth = (double)(last_pause.old_bytes - size_min(last_pause.old_bytes, before.old_bytes));
    if (was_young_only && last_pause.program_nanos > before.program_nanos)
        prediction_add(&learnt.growth_a_nano, growth / (double)(last_pause.program_nanos - before.program_nanos));
    if (was_young_only && last_pause.allocated_bytes > before.allocated_bytes)
        prediction_add(&learnt.growth_a_byte, growth / (double)(last_pause.allocated_bytes - before.allocated_bytes));
    check_lateness();
}

/* Once it has been learnt: as late as lets a cycle end before the reserve is touched. */
static size_t initiating_bytes(size_t young_bytes)
{
    size_t capacity = regions.capacity * regions.bytes;
    if (!gc_flags.adaptive_occupancy || learnt.cycle_nanos.samples < CYCLES_TO_LEARN)
        return capacity / 100 * gc_flags.occupancy_percent;
    size_t kept_percent = size_min(gc_flags.reserve_percent + gc_flags.waste_percent, 100);
    size_t target =
        size_min(gc_flags.max_heap / 100 * (100 - kept_percent), capacity / 100 * (100 - gc_flags.waste_percent));
    double needed = prediction_of(&learnt.cycle_nanos) * prediction_of(&learnt.growth_a_nano) + (double)young_bytes;
    return needed < (double)target ? target - (size_t)needed : 0;
}

bool marking_schedule_is_due(size_t more_bytes, size_t young_bytes)
{
    return regions_old_bytes() + more_bytes > initiating_bytes(young_bytes);
}

void marking_schedule_begin(void)
{
    cycle = (typeof(cycle)){.start = now()};
    size_t bytes = cycle.start.old_bytes;
    pacing_begin(learnt.nanos_an_old_byte.samples ? (uint64_t)(learnt.nanos_an_old_byte.average * (double)bytes)
                                                  : pacing_first_guess(bytes));
    check_lateness();
}

void marking_schedule_end(void)
{
    cycle.has_ended = true;
    cycle.most_old_bytes = 0;
    /* How long it would have taken without pacing. */
    uint64_t nanos = size_max(costs_program_nanos() - cycle.start.program_nanos, concurrent_cost());
    prediction_add(&learnt.cycle_nanos, (double)nanos);
    prediction_add(&learnt.nanos_an_old_byte,
                   (double)concurrent_cost() / (double)(cycle.start.old_bytes + regions.bytes));
}

/* Of allocation, until the old regions will have reached the cycle's bound. */
static size_t available_bytes(void)
{
    static const double least_growth = 1e-3;
    size_t room = cycle.most_old_bytes - size_min(cycle.most_old_bytes, last_pause.old_bytes);
    double growth = learnt.growth_a_byte.average > least_growth ? learnt.growth_a_byte.average : least_growth;
    size_t bytes = (size_t)((double)room / growth);
    return bytes - size_min(bytes, accounts.allocated_bytes - last_pause.allocated_bytes);
}

void marking_schedule_run(bool (*step)(void))
{
    pacing_run(available_bytes(), cycle.most_old_bytes ? LONGEST_DELAY_NANOS : 0, step);
}
