/* HotSpot's sizing and tenuring rules, and the way to a policy that replaces them. */
#include "vm/gc/policy.h"

#include "vm/arena/failure.h"
#include "vm/arena/pool.h"
#include "vm/gc/collector.h"
#include "vm/gc/flags.h"
#include "vm/gc/log.h"
#include "vm/gc/pause.h"
#include "vm/gc/services.h"
#include "vm/gc/spaces/side_tables.h"

#include <string.h>

/* HotSpot's MinHeapDeltaBytes, AdaptiveSizePolicyWeight and PromotedPadding. */
enum { LEAST_CHANGE_BYTES = 192 << 10, SAMPLE_WEIGHT_PERCENT = 10, PADDING_DEVIATIONS = 3 };

static struct {
    size_t initial_bytes, maximum_bytes;
    size_t last_live_bytes;
    uint64_t last_program_nanos, last_minor_nanos;
    uint32_t shrink_percent;
    void *lent_state;
} policy MACHINE_STATE;

void policy_create(size_t initial_bytes, size_t maximum_bytes)
{
    policy.initial_bytes = initial_bytes;
    policy.maximum_bytes = maximum_bytes;
}

static void *lent_state(void)
{
    if (!policy.lent_state)
        policy.lent_state = meta_allocate(gc_services.policy->state_bytes + 1);
    return policy.lent_state;
}

static size_t capacity_leaving(const struct reprise_sizing *sizing, uint64_t free_percent)
{
    if (free_percent == 100)
        return sizing->maximum_bytes;
    return size_max(sizing->live_bytes * 100 / (100 - free_percent), sizing->initial_bytes);
}

/* Grows at once, but shrinks by 0, 10, 40 and then 100 percent of the excess, so that one System.gc() between two
 * phases of a program does not undo what it took many collections to find. */
static size_t capacity_by_free_ratio(const struct reprise_sizing *sizing)
{
    size_t capacity = sizing->capacity_bytes;
    size_t least = capacity_leaving(sizing, gc_flags.min_free_percent);
    size_t most = capacity_leaving(sizing, gc_flags.max_free_percent);
    uint32_t percent = policy.shrink_percent;
    policy.shrink_percent = 0;
    if (capacity < least)
        return least - capacity >= LEAST_CHANGE_BYTES ? least : capacity;
    if (capacity <= most)
        return capacity;
    policy.shrink_percent = percent ? (uint32_t)size_min((size_t)percent * 4, 100) : 10;
    size_t excess = (capacity - most) / 100 * percent;
    return excess >= LEAST_CHANGE_BYTES ? capacity - excess : capacity;
}

size_t policy_capacity(size_t before_bytes, size_t live_bytes, size_t capacity_bytes)
{
    struct reprise_sizing sizing = {
        .live_bytes = live_bytes,
        .capacity_bytes = capacity_bytes,
        .initial_bytes = policy.initial_bytes,
        .maximum_bytes = policy.maximum_bytes,
        .allocated_bytes = before_bytes - size_min(before_bytes, policy.last_live_bytes),
        .program_nanos = costs_program_nanos() - policy.last_program_nanos,
        .collection_nanos = pause_nanos_so_far(),
    };
    policy.last_live_bytes = live_bytes;
    policy.last_program_nanos = costs_program_nanos();
    const struct reprise_policy *lent = gc_services.policy;
    size_t wanted = lent && lent->capacity ? lent->capacity(lent_state(), &sizing) : capacity_by_free_ratio(&sizing);
    return align_up(size_clamp(wanted, size_max(live_bytes, 1), policy.maximum_bytes), CHUNK_BYTES);
}

size_t policy_grow(size_t capacity_bytes, size_t bytes)
{
    return size_min(align_up(capacity_bytes + size_max(bytes, LEAST_CHANGE_BYTES), CHUNK_BYTES), policy.maximum_bytes);
}

/* The first age at which the survivors so old or younger fill more than the target. */
static uint32_t threshold_by_target(const struct reprise_ages *ages, size_t target_bytes)
{
    uint32_t age = 1;
    for (size_t total = 0; age < REPRISE_AGE_LIMIT && (total += ages->bytes_by_age[age]) <= target_bytes;)
        age++;
    return ages->maximum_threshold == REPRISE_AGE_LIMIT ? REPRISE_AGE_LIMIT : age;
}

uint32_t policy_tenuring_threshold(const uint64_t bytes_by_age[REPRISE_AGE_LIMIT], size_t survivor_capacity,
                                   uint32_t own)
{
    struct reprise_ages ages = {.survivor_capacity_bytes = survivor_capacity,
                                .maximum_threshold = (uint32_t)gc_flags.max_tenuring_threshold};
    memcpy(ages.bytes_by_age, bytes_by_age, sizeof ages.bytes_by_age);
    size_t target = survivor_capacity / OBJECT_ALIGNMENT * gc_flags.target_survivor_percent / 100 * OBJECT_ALIGNMENT;
    if (own == THRESHOLD_BY_TARGET)
        own = threshold_by_target(&ages, target);
    else
        target = survivor_capacity;
    const struct reprise_policy *lent = gc_services.policy;
    uint32_t threshold = lent && lent->tenuring_threshold ? lent->tenuring_threshold(lent_state(), &ages) : own;
    threshold = (uint32_t)size_min(threshold, ages.maximum_threshold);
    gc_log_ages(&ages, target, threshold);
    return threshold;
}

size_t policy_nursery(size_t nursery_bytes, size_t maximum_bytes, size_t survived_bytes)
{
    const struct reprise_policy *lent = gc_services.policy;
    if (!lent || !lent->nursery)
        return 0;
    struct reprise_nursery nursery = {nursery_bytes, maximum_bytes, survived_bytes,
                                      costs_program_nanos() - policy.last_minor_nanos, pause_nanos_so_far()};
    policy.last_minor_nanos = costs_program_nanos();
    return align_up(size_clamp(lent->nursery(lent_state(), &nursery), CHUNK_BYTES, maximum_bytes), CHUNK_BYTES);
}

bool policy_begins_cycles(void)
{
    return gc_services.policy && gc_services.policy->collection;
}

bool policy_sets_capacity(void)
{
    return gc_services.policy && gc_services.policy->capacity;
}

bool policy_ranks_regions(void)
{
    return gc_services.policy && gc_services.policy->region_priority;
}

enum reprise_collection policy_collection(void)
{
    if (!policy_begins_cycles())
        return REPRISE_NOTHING;
    struct heap_statistics now = heap_statistics();
    struct reprise_heap heap = {.used_bytes = (uint64_t)now.heap.used,
                                .capacity_bytes = (uint64_t)now.heap.committed,
                                .maximum_bytes = now.limit_bytes,
                                .old_bytes = (uint64_t)now.pools[now.pool_count - 1].now.used,
                                .allocated_bytes = now.allocated_bytes,
                                .program_nanos = costs_program_nanos(),
                                .pauses = now.collections};
    enum reprise_collection wanted = gc_services.policy->collection(lent_state(), &heap);
    if ((unsigned)wanted > REPRISE_FULL)
        machine_fail("the policy asks for a collection of kind %d, which there is not", (int)wanted);
    return wanted;
}

double policy_region_priority(const struct reprise_region *region, double own)
{
    const struct reprise_policy *lent = gc_services.policy;
    return lent && lent->region_priority ? lent->region_priority(lent_state(), region) : own;
}

void padded_average_add(struct padded_average *average, size_t sample)
{
    /* The first samples weigh more, as there is nothing yet to average them with. */
    average->samples++;
    double weight = (double)size_max(SAMPLE_WEIGHT_PERCENT, 100 / average->samples) / 100;
    average->average += weight * ((double)sample - average->average);
    if (sample)
        average->deviation += weight * (__builtin_fabs((double)sample - average->average) - average->deviation);
}

size_t padded_average_bound(const struct padded_average *average)
{
    return (size_t)(average->average + PADDING_DEVIATIONS * average->deviation);
}

bool policy_keeps_soft_reference(uint64_t idle_nanos, size_t free_bytes)
{
    return idle_nanos / 1000000 <= (free_bytes >> 20) * gc_flags.soft_millis_per_megabyte;
}
