/* HotSpot's ergonomics, on modelled times. */
#include "vm/gc/ergonomics.h"

#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/tenured.h"

/* HotSpot's AdaptiveSizePolicyReadyThreshold, ThresholdTolerance, AdaptiveTimeWeight and GCOverheadLimitThreshold. */
enum { LEARNING_COLLECTIONS = 5, TOLERANCE_PERCENT = 10, TIME_WEIGHT_PERCENT = 25, THRASHING_COLLECTIONS = 5 };

/* The share of all time that one kind of collection has taken of late. */
struct time_share {
    double average;
    uint32_t samples;
    uint64_t last_end;
};

static struct {
    struct time_share minor, major;
    struct padded_average survived;
    uint32_t futile_collections; /* in a row */
} learnt MACHINE_STATE;

static void note_pause(struct time_share *share)
{
    uint64_t end = heap_modelled_time() + pause_nanos_so_far();
    double sample = (double)pause_nanos_so_far() / (double)(end - share->last_end);
    double weight = (double)size_max(TIME_WEIGHT_PERCENT, 100 / ++share->samples) / 100;
    share->average += weight * (sample - share->average);
    share->last_end = end;
}

static bool costs_more(const struct time_share *one, const struct time_share *other)
{
    return one->average * 100 > other->average * (100 + TOLERANCE_PERCENT);
}

uint32_t ergonomics_after_minor(size_t surviving_bytes, size_t promoted_bytes, bool overflowed)
{
    note_pause(&learnt.minor);
    padded_average_add(&learnt.survived, surviving_bytes + (overflowed ? promoted_bytes : 0));
    uint32_t threshold = generations.tenuring_threshold;
    if (learnt.minor.samples < LEARNING_COLLECTIONS)
        return threshold;
    size_t wanted = align_up(size_max(padded_average_bound(&learnt.survived), 1), generations.grain);
    /* On HotSpot only a survivor space that lies next to Eden can trade room with it, which is so every other time. */
    if (learnt.minor.samples % 2 == 0)
        generations.wanted_survivor = wanted;
    if (overflowed || wanted > generations.survivor_max || costs_more(&learnt.minor, &learnt.major))
        return threshold - (threshold > 1);
    return threshold + costs_more(&learnt.major, &learnt.minor);
}

static bool is_nearly_full(size_t free_bytes, size_t bytes)
{
    return free_bytes < bytes / 100 * gc_flags.free_limit_percent;
}

void ergonomics_after_full(bool was_for_allocation)
{
    note_pause(&learnt.major);
    /* Or else the very next minor collection would ask for another. */
    size_t room = 2 * padded_average_bound(&generations.promoted);
    if (!policy_sets_capacity() && bump_free(&tenured) < room)
        bump_resize(&tenured, size_min(bump_used(&tenured) + room, generations.old_max));
    if (!was_for_allocation)
        return;
    size_t eden =
        bump_capacity(&generations.eden) + generations.young_max - size_min(young_size(), generations.young_max);
    bool is_futile = (learnt.minor.average + learnt.major.average) * 100 > (double)gc_flags.time_limit_percent &&
                     is_nearly_full(tenured_available(), generations.old_max) &&
                     is_nearly_full(eden - bump_used(&generations.eden), eden);
    /* One more collection follows the verdict, which clears the soft references. Then the count starts again. */
    learnt.futile_collections = is_futile ? learnt.futile_collections % (THRASHING_COLLECTIONS + 1) + 1 : 0;
}

bool ergonomics_wants_full(void)
{
    return padded_average_bound(&generations.promoted) > bump_free(&tenured);
}

bool ergonomics_is_thrashing(void)
{
    return gc_flags.limits_overhead && learnt.futile_collections >= THRASHING_COLLECTIONS;
}
