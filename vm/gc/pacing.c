/* Triggers and paces concurrent cycles. */
#include "vm/gc/pacing.h"

#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"

/* HotSpot's ShenandoahLearningSteps, ShenandoahAllocationThreshold under `compact`, and ShenandoahPacingSurcharge. */
enum { LEARNING_CYCLES = 5, COMPACT_ALLOCATION_PERCENT = 10, SURCHARGE_PERCENT = 110 };
/* Of the capacity: how much earlier cycles begin for each one that has degenerated, and at most. */
enum { PENALTY_PERCENT = 10, MOST_PENALTY_PERCENT = 50 };
/* A cycle that found nothing to evacuate says too little of the next, which may also copy and update. */
enum { WHOLE_CYCLE_MARKINGS = 3 };

static struct {
    struct padded_average costs[2]; /* of young cycles and of global ones */
    uint32_t cycles, penalty_percent;
    uint64_t start_nanos, start_allocated; /* of the last cycle, in the program's time */
    bool is_global;
    uint64_t expected_nanos, allocated;
    int64_t owed_nanos;
} pace MACHINE_STATE;

static uint64_t allocated_bytes(void)
{
    return heap_statistics().allocated_bytes;
}

static const char *adaptive_trigger(size_t available_bytes, size_t percent, bool is_global)
{
    if (pace.cycles < LEARNING_CYCLES && available_bytes < percent * gc_flags.initial_free_percent)
        return "Learning: free memory is below the initial threshold";
    size_t kept = percent * (gc_flags.spike_percent + pace.penalty_percent);
    double rate =
        (double)(allocated_bytes() - pace.start_allocated) / (double)(costs_program_nanos() - pace.start_nanos + 1);
    if ((double)padded_average_bound(&pace.costs[is_global]) * rate > (double)available_bytes - (double)kept)
        return "Average GC time is above the time for the allocation rate to deplete free headroom";
    return NULL;
}

const char *pacing_trigger(size_t available_bytes, size_t capacity_bytes, bool is_global)
{
    size_t percent = capacity_bytes / 100;
    if (gc_flags.shenandoah_mode == SHENANDOAH_PASSIVE || policy_begins_cycles())
        return NULL;
    if (gc_flags.heuristics == HEURISTICS_AGGRESSIVE)
        return "Start next cycle immediately";
    if (available_bytes < percent * gc_flags.least_free_percent)
        return "Free memory is below the minimum threshold";
    if (gc_flags.guaranteed_millis &&
        (costs_program_nanos() - pace.start_nanos) / 1000000 >= gc_flags.guaranteed_millis)
        return "Time since the last cycle is larger than the guaranteed interval";
    if (gc_flags.heuristics == HEURISTICS_COMPACT &&
        allocated_bytes() - pace.start_allocated > percent * COMPACT_ALLOCATION_PERCENT)
        return "Allocated since the last cycle is larger than the allocation threshold";
    return gc_flags.heuristics == HEURISTICS_ADAPTIVE ? adaptive_trigger(available_bytes, percent, is_global) : NULL;
}

void pacing_begin_cycle(size_t collected_bytes, bool is_global)
{
    pace.is_global = is_global;
    pace.start_nanos = costs_program_nanos();
    pace.start_allocated = pace.allocated = allocated_bytes();
    pace.owed_nanos = 0;
    /* With nothing to go by, all is taken to be live. */
    size_t objects = collected_bytes / USUAL_OBJECT_BYTES;
    pace.expected_nanos =
        pace.costs[is_global].samples
            ? padded_average_bound(&pace.costs[is_global])
            : costs_nanos_of(&(struct gc_work){.references = collected_bytes / USUAL_BYTES_A_REFERENCE,
                                               .far_references = objects,
                                               .marked_bytes = collected_bytes,
                                               .marked_objects = objects,
                                               .scanned_bytes = collected_bytes,
                                               .updated_objects = objects});
}

void pacing_end_cycle(bool has_degenerated, bool has_only_marked)
{
    pace.cycles += !has_degenerated;
    uint64_t cost = concurrent_cost() + (has_degenerated ? pause_nanos_so_far() : 0);
    padded_average_add(&pace.costs[pace.is_global], has_only_marked ? cost * WHOLE_CYCLE_MARKINGS : cost);
    if (has_degenerated)
        pace.penalty_percent = (uint32_t)size_min(pace.penalty_percent + PENALTY_PERCENT, MOST_PENALTY_PERCENT);
    else
        pace.penalty_percent -= pace.penalty_percent > 0;
}

/* Each byte pays its share of the work that is left. A cycle that outlasts its estimate is taken to go on for a while.
 */
static int64_t tax_for(uint64_t bytes, size_t available_bytes)
{
    uint64_t done = concurrent_cost(),
             left = size_max(pace.expected_nanos - size_min(pace.expected_nanos, done), done / 2);
    double share = (double)bytes / (double)(available_bytes + bytes + 1);
    return (int64_t)size_min((size_t)((double)left * share * SURCHARGE_PERCENT / 100),
                             gc_flags.pacing_millis * 1000000);
}

void pacing_run(size_t available_bytes, bool (*step)(void))
{
    uint64_t allocated = size_max(allocated_bytes(), pace.allocated);
    if (gc_flags.paces)
        pace.owed_nanos += tax_for(allocated - pace.allocated, available_bytes);
    pace.allocated = allocated;
    for (bool goes_on = true; goes_on;) {
        bool is_due = concurrent_is_due();
        if (!is_due && pace.owed_nanos <= 0)
            return;
        uint64_t before = concurrent_cost();
        concurrent_set_waiting(!is_due);
        goes_on = step();
        concurrent_set_waiting(false);
        if (pace.owed_nanos > 0)
            pace.owed_nanos -= (int64_t)(concurrent_cost() - before);
    }
}
