/* G1's predictions. One rule is not HotSpot's: the goal and the room to copy into come before the least size of the
 * young generation, and before the number of mixed collections, unless an option gives these. */
#include "vm/gc/pause_goal.h"

#include "vm/gc/flags.h"
#include "vm/gc/pause.h"

#include <math.h>

enum { SAMPLE_WEIGHT_PERCENT = 30, TRUSTED_SAMPLES = 5 };
/* Until pauses have been seen, HotSpot takes so many of Eden's objects to survive, and copying to be so slow. */
enum { FIRST_SURVIVAL_PERCENT = 40, FIRST_NANOS_A_BYTE = 15 };
/* A pause that copies less says nothing of the speed of copying. */
enum { LEAST_SAMPLE_BYTES = 256 << 10 };
/* The room that HotSpot keeps for each byte that it expects to copy. */
enum { ROOM_PERCENT = 220 };
/* Of the goal: what pauses are planned for, since a real one can take half as long again as the model says; and the
 * same by HotSpot's first guess, which has a margin of its own. */
enum { PLANNED_PERCENT = 65, CAUTIOUS_PERCENT = 80 };
/* Of a mixed collection's time: what Eden keeps. */
enum { MIXED_EDEN_PERCENT = 25 };

static struct {
    struct prediction eden_survival, survivor_survival; /* as shares */
    /* Of the roots and the dirty cards. They cost more while their slots go into the sets of old regions. */
    struct prediction fixed_nanos, tracking_fixed_nanos;
    struct prediction nanos_a_listed_card;
    /* Of copying. Old objects have been copied together before, which makes mixed collections the faster. */
    struct prediction nanos_a_byte, mixed_nanos_a_byte;
    struct prediction cautious_nanos_a_byte; /* the first, from HotSpot's first guess on */
} learnt MACHINE_STATE;

static bool is_tracking MACHINE_STATE;

void prediction_add(struct prediction *prediction, double sample)
{
    double weight = prediction->samples++ ? SAMPLE_WEIGHT_PERCENT / 100.0 : 1;
    prediction->average += weight * (sample - prediction->average);
    double distance = sample - prediction->average;
    prediction->variance += weight * (distance * distance - prediction->variance);
}

double prediction_of(const struct prediction *prediction)
{
    double deviation = sqrt(prediction->variance);
    double doubt = prediction->average * ((double)TRUSTED_SAMPLES - prediction->samples) / 2;
    return prediction->average + (double)gc_flags.confidence_percent / 100 * (doubt > deviation ? doubt : deviation);
}

void pause_goal_create(void)
{
    prediction_add(&learnt.eden_survival, FIRST_SURVIVAL_PERCENT / 100.0);
    prediction_add(&learnt.survivor_survival, 1);
    prediction_add(&learnt.cautious_nanos_a_byte, FIRST_NANOS_A_BYTE);
    prediction_add(&learnt.nanos_a_listed_card,
                   (double)costs_nanos_of(&(struct gc_work){.references = CARD_BYTES / USUAL_BYTES_A_REFERENCE,
                                                            .card_bytes = CARD_BYTES}));
}

static double nanos_a_byte(void)
{
    enum { SOME_BYTES = 1 << 20, OBJECTS = SOME_BYTES / USUAL_OBJECT_BYTES };
    struct gc_work usual = {.references = SOME_BYTES / USUAL_BYTES_A_REFERENCE,
                            .copied_bytes = SOME_BYTES,
                            .copied_objects = OBJECTS,
                            .scattered_objects = OBJECTS / 2,
                            .evacuated_objects = OBJECTS};
    return learnt.nanos_a_byte.samples ? learnt.nanos_a_byte.average : (double)costs_nanos_of(&usual) / SOME_BYTES;
}

static double fixed_nanos(void)
{
    double plain = prediction_of(&learnt.fixed_nanos), tracking = prediction_of(&learnt.tracking_fixed_nanos);
    return is_tracking && tracking > plain ? tracking : plain;
}

static void learn_fixed(const struct evacuation *done, double nanos)
{
    bool has_tracked = is_tracking && done->card_work.remembered_cards;
    struct prediction *fixed = has_tracked ? &learnt.tracking_fixed_nanos : &learnt.fixed_nanos;
    if (!done->old_count)
        prediction_add(fixed, nanos);
    else if (done->listed_cards)
        prediction_add(&learnt.nanos_a_listed_card,
                       (nanos > fixed->average ? nanos - fixed->average : 0) / (double)done->listed_cards);
}

void pause_goal_expect_tracking(bool is_expected)
{
    is_tracking = is_expected;
}

void pause_goal_learn(const struct evacuation *done, size_t eden_bytes, size_t survivor_bytes)
{
    if (done->failed)
        return;
    if (eden_bytes)
        prediction_add(&learnt.eden_survival, (double)done->bytes_from[REGION_EDEN] / (double)eden_bytes);
    if (survivor_bytes)
        prediction_add(&learnt.survivor_survival, (double)done->bytes_from[REGION_SURVIVOR] / (double)survivor_bytes);
    uint64_t fixed = costs_nanos_of(&done->card_work) +
                     costs_nanos_of(&(struct gc_work){.root_bytes = pause_work.root_bytes,
                                                      .reference_objects = pause_work.reference_objects});
    learn_fixed(done, (double)fixed);
    if (pause_work.copied_bytes >= LEAST_SAMPLE_BYTES)
        prediction_add(done->old_count ? &learnt.mixed_nanos_a_byte : &learnt.nanos_a_byte,
                       (double)(costs_nanos_of(&pause_work) - fixed) / (double)pause_work.copied_bytes);
    prediction_add(&learnt.cautious_nanos_a_byte, nanos_a_byte());
}

static bool has_fixed_ratio(void)
{
    return gc_flag_is_given(&gc_flags.new_ratio);
}

static uint32_t young_share(uint64_t percent)
{
    size_t share = has_fixed_ratio() ? regions.capacity / (gc_flags.new_ratio + 1) : regions.capacity * percent / 100;
    return (uint32_t)size_max(share, 1);
}

uint32_t pause_goal_most_young(void)
{
    if (gc_flags.max_new_size)
        return regions_needed_for(gc_flags.max_new_size);
    return (uint32_t)size_max(young_share(gc_flags.most_young_percent), regions_needed_for(gc_flags.new_size));
}

uint32_t pause_goal_least_young(void)
{
    uint32_t least =
        gc_flags.new_size ? regions_needed_for(gc_flags.new_size) : young_share(gc_flags.least_young_percent);
    return (uint32_t)size_min(least, pause_goal_most_young());
}

static double share_of(const struct prediction *survival)
{
    return prediction_of(survival) < 1 ? prediction_of(survival) : 1;
}

static double surviving_bytes(size_t eden_bytes)
{
    return share_of(&learnt.eden_survival) * (double)eden_bytes +
           share_of(&learnt.survivor_survival) * (double)regions.used[REGION_SURVIVOR];
}

static double copying_nanos(double bytes)
{
    return bytes * nanos_a_byte();
}

/* What is left for copying. */
static double planned_nanos(uint32_t percent)
{
    return (double)gc_flags.max_pause_millis * 1e6 * percent / 100 - fixed_nanos();
}

double pause_goal_cost_of(const struct region *region, size_t live_bytes)
{
    double rate = learnt.mixed_nanos_a_byte.samples ? learnt.mixed_nanos_a_byte.average : nanos_a_byte();
    return (double)live_bytes * rate + region->remembered_cards * learnt.nanos_a_listed_card.average;
}

static bool is_in_time(uint32_t eden, double nanos)
{
    return copying_nanos(surviving_bytes(eden * regions.bytes)) <= nanos;
}

static bool has_room(uint32_t eden, uint32_t free)
{
    return eden < free &&
           surviving_bytes(eden * regions.bytes) * ROOM_PERCENT / 100 <= (double)((free - eden) * regions.bytes);
}

static uint32_t reserve_regions(void)
{
    return (uint32_t)((regions.capacity * gc_flags.reserve_percent + 99) / 100);
}

static uint32_t free_beside_reserve(uint32_t capacity)
{
    return capacity - (uint32_t)size_min(regions_in_use() + reserve_regions(), capacity);
}

static uint32_t eden_beside_survivors(uint32_t young)
{
    return (uint32_t)size_max(young - size_min(young, regions.counts[REGION_SURVIVOR]), 1);
}

static uint32_t least_eden(double nanos)
{
    uint32_t eden = eden_beside_survivors(pause_goal_least_young());
    bool is_fixed = gc_flags.new_size || has_fixed_ratio() || gc_flag_is_given(&gc_flags.least_young_percent);
    while (eden > 1 && !is_fixed && !(is_in_time(eden, nanos) && has_room(eden, free_beside_reserve(regions.count))))
        eden--;
    return eden;
}

uint32_t pause_goal_eden(const struct candidates *candidates, uint32_t old_count)
{
    double nanos = planned_nanos(PLANNED_PERCENT);
    if (old_count) {
        double left = nanos, kept = nanos * MIXED_EDEN_PERCENT / 100;
        for (uint32_t i = candidates->taken; i < size_min(candidates->taken + old_count, candidates->count); i++)
            left -= pause_goal_cost_of(candidates->items[i].region, candidates->items[i].live_bytes);
        return least_eden(left > kept ? left : kept);
    }
    uint32_t free = free_beside_reserve(regions.capacity);
    uint32_t eden = least_eden(nanos), most = eden_beside_survivors(pause_goal_most_young());
    double cautious_nanos =
        planned_nanos(CAUTIOUS_PERCENT) * nanos_a_byte() / prediction_of(&learnt.cautious_nanos_a_byte);
    while (eden < most && has_room(eden + 1, free) &&
           is_in_time(eden + 1, cautious_nanos < nanos ? cautious_nanos : nanos))
        eden++;
    return eden;
}

uint32_t pause_goal_old(const struct candidates *candidates)
{
    double copied = surviving_bytes(regions.used[REGION_EDEN]),
           nanos = planned_nanos(PLANNED_PERCENT) - copying_nanos(copied);
    double room = (double)(regions.counts[REGION_FREE] * regions.bytes) - (double)regions.bytes;
    size_t most = size_max((regions.capacity * gc_flags.old_limit_percent + 99) / 100, 1);
    size_t least = (candidates->count + gc_flags.mixed_count - 1) / gc_flags.mixed_count;
    size_t forced = gc_flag_is_given(&gc_flags.mixed_count) ? least : 1;
    /* In the reserve, a pause that frees less than it fills would only bring a full collection nearer. */
    double owed = regions.counts[REGION_FREE] < reserve_regions() ? copied : 0;
    uint32_t count = 0;
    for (; count < size_min(size_max(most, least), candidates->count - candidates->taken); count++) {
        const struct candidate *next = &candidates->items[candidates->taken + count];
        nanos -= pause_goal_cost_of(next->region, next->live_bytes);
        copied += (double)next->live_bytes;
        if (count >= forced && ((nanos < 0 && owed <= 0) || copied > room))
            break;
        owed -= (double)(regions.bytes - next->live_bytes);
    }
    return count;
}
