/* Learns what cycles cost, and holds that against the rate of allocation. */
#include "vm/gc/cycle_trigger.h"

#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/pacing.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"

/* HotSpot's ShenandoahLearningSteps, and ShenandoahAllocationThreshold under `compact`. */
enum { LEARNING_CYCLES = 5, COMPACT_ALLOCATION_PERCENT = 10 };
/* Of the capacity: how much earlier cycles begin for each one that has degenerated, and at most. */
enum { PENALTY_PERCENT = 10, MOST_PENALTY_PERCENT = 50 };
/* A cycle that found nothing to evacuate says too little of the next, which may also copy and update. */
enum { WHOLE_CYCLE_MARKINGS = 3 };

static struct {
    struct padded_average costs[2]; /* of young cycles and of global ones */
    uint32_t cycles, penalty_percent;
    uint64_t start_nanos, start_allocated; /* of the last cycle, in the program's time */
    bool is_global;
} learnt MACHINE_STATE;

static uint64_t allocated_bytes(void)
{
    return heap_statistics().allocated_bytes;
}

static const char *adaptive_trigger(size_t available_bytes, size_t percent, bool is_global)
{
    if (learnt.cycles < LEARNING_CYCLES && available_bytes < percent * gc_flags.initial_free_percent)
        return "Learning: free memory is below the initial threshold";
    size_t kept = percent * (gc_flags.spike_percent + learnt.penalty_percent);
    double rate =
        (double)(allocated_bytes() - learnt.start_allocated) / (double)(costs_program_nanos() - learnt.start_nanos + 1);
    if ((double)padded_average_bound(&learnt.costs[is_global]) * rate > (double)available_bytes - (double)kept)
        return "Average GC time is above the time for the allocation rate to deplete free headroom";
    return NULL;
}

const char *trigger_reason(size_t available_bytes, size_t capacity_bytes, bool is_global)
{
    size_t percent = capacity_bytes / 100;
    if (gc_flags.shenandoah_mode == SHENANDOAH_PASSIVE || policy_begins_cycles())
        return NULL;
    if (gc_flags.heuristics == HEURISTICS_AGGRESSIVE)
        return "Start next cycle immediately";
    if (available_bytes < percent * gc_flags.least_free_percent)
        return "Free memory is below the minimum threshold";
    if (gc_flags.guaranteed_millis &&
        (costs_program_nanos() - learnt.start_nanos) / 1000000 >= gc_flags.guaranteed_millis)
        return "Time since the last cycle is larger than the guaranteed interval";
    if (gc_flags.heuristics == HEURISTICS_COMPACT &&
        allocated_bytes() - learnt.start_allocated > percent * COMPACT_ALLOCATION_PERCENT)
        return "Allocated since the last cycle is larger than the allocation threshold";
    return gc_flags.heuristics == HEURISTICS_ADAPTIVE ? adaptive_trigger(available_bytes, percent, is_global) : NULL;
}

void trigger_begin_cycle(size_t collected_bytes, bool is_global)
{
    learnt.is_global = is_global;
    learnt.start_nanos = costs_program_nanos();
    learnt.start_allocated = allocated_bytes();
    const struct padded_average *costs = &learnt.costs[is_global];
    pacing_begin(costs->samples ? padded_average_bound(costs) : pacing_first_guess(collected_bytes));
}

void trigger_end_cycle(bool has_degenerated, bool has_only_marked)
{
    learnt.cycles += !has_degenerated;
    uint64_t cost = concurrent_cost() + (has_degenerated ? pause_nanos_so_far() : 0);
    padded_average_add(&learnt.costs[learnt.is_global], has_only_marked ? cost * WHOLE_CYCLE_MARKINGS : cost);
    if (has_degenerated)
        learnt.penalty_percent = (uint32_t)size_min(learnt.penalty_percent + PENALTY_PERCENT, MOST_PENALTY_PERCENT);
    else
        learnt.penalty_percent -= learnt.penalty_percent > 0;
}
