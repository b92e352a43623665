/* Greedy passes until none helps: drop a fault, also while moving the next one to a nearby occurrence of its site,
 * since the dropped one may have caused a retry; search afresh for a plan with fewer; and then make what is left plain
 * and short. */
#include "analysis/system/system_shrink.h"

#include "base/buffer_items.h"
#include "base/waiting.h"

#include <string.h>

enum { FRESH_TRIALS = 150, TICKS_A_TRIAL = 2000000, NEAREST_SHIFT = 2 };

static const uint64_t EFFORT_TICKS = 30000000000;
static const int64_t ROUND_NANOS[] = {1000000, 10000000, 100000000, 1000000000, 2000000000, 5000000000, 10000000000};

static struct {
    struct system_hunt *hunt;
    uint64_t spent_ticks;
} shrinking;

static size_t count_of(const struct fault_plan *plan)
{
    return BUFFER_COUNT(&plan->faults, struct system_fault);
}

static bool has_effort_left(void)
{
    shrinking.hunt->is_shrunk_in_part |= shrinking.spent_ticks >= EFFORT_TICKS || waiting_is_interrupted();
    return !shrinking.hunt->is_shrunk_in_part;
}

/* Takes the plan if its run failed in the same way. Frees both. */
static bool judge(struct fault_plan *plan, struct system_run *run)
{
    struct system_hunt *hunt = shrinking.hunt;
    bool is_same = run->verdict.kind == hunt->verdict.kind && run->verdict.signature == hunt->verdict.signature;
    shrinking.spent_ticks += TICKS_A_TRIAL + run->ticks;
    if (is_same) {
        fault_plan_copy(&hunt->plan, plan);
        hunt->verdict = run->verdict;
        hunt->culprit = run->culprit;
    }
    buffer_free(&plan->faults);
    system_run_free(run);
    return is_same;
}

/* Frees the candidate. */
static bool try_plan(struct fault_plan candidate)
{
    struct fleet_director directing = fleet_director(&shrinking.hunt->fleet);
    struct system_run run;
    bool tries = has_effort_left();
    if (tries)
        fleet_follow(&directing, &candidate, &run);
    buffer_free(&candidate.faults);
    return tries && judge(&directing.director.plan, &run);
}

static struct fault_plan present_plan(void)
{
    struct fault_plan plan = {0};
    fault_plan_copy(&plan, &shrinking.hunt->plan);
    return plan;
}

static struct system_fault *fault_at(const struct fault_plan *plan, size_t index)
{
    return BUFFER_ITEMS(&plan->faults, struct system_fault) + index;
}

static bool try_dropping(size_t index, int shift)
{
    struct fault_plan plan = present_plan();
    plan.faults.length -= sizeof(struct system_fault);
    memmove(fault_at(&plan, index), fault_at(&plan, index + 1),
            (count_of(&plan) - index) * sizeof(struct system_fault));
    if (shift)
        fault_at(&plan, index)->moment.occurrence += (uint32_t)shift;
    return try_plan(plan);
}

static bool drop_faults(bool shifts)
{
    const struct fault_plan *plan = &shrinking.hunt->plan;
    size_t before = count_of(plan);
    for (size_t i = before; i-- > 0;) {
        bool is_dropped = i >= count_of(plan) || (!shifts && try_dropping(i, 0));
        for (int shift = -NEAREST_SHIFT; shifts && !is_dropped && i + 1 < count_of(plan) && shift <= 1; shift++)
            is_dropped = shift && (int)fault_at(plan, i + 1)->moment.occurrence + shift > 0 && try_dropping(i, shift);
    }
    return count_of(plan) < before;
}

static bool search_for_fewer(fresh_trial try_fresh)
{
    const struct fault_plan *plan = &shrinking.hunt->plan;
    unsigned kinds = 0;
    BUFFER_EACH (const struct system_fault, fault, &plan->faults)
        kinds |= 1U << fault->kind;
    uint64_t end_ticks = shrinking.spent_ticks + EFFORT_TICKS / 8;
    for (uint64_t i = 0;
         count_of(plan) > 1 && i < FRESH_TRIALS && shrinking.spent_ticks < end_ticks && has_effort_left(); i++) {
        struct system_run run;
        struct fault_plan fresh = try_fresh(i, kinds, (uint32_t)count_of(plan) - 1, &run);
        if (count_of(&fresh) >= count_of(plan))
            run.verdict.kind = VERDICT_PASSED;
        if (judge(&fresh, &run))
            return true;
    }
    return false;
}

static bool try_changed(size_t index, struct system_fault fault)
{
    struct fault_plan plan = present_plan();
    *fault_at(&plan, index) = fault;
    return try_plan(plan);
}

static void simplify_fault(size_t index)
{
    const struct fault_plan *plan = &shrinking.hunt->plan;
    struct system_fault fault = *fault_at(plan, index);
    if (fault.kind == FAULT_POWER && shrinking.hunt->system->faults & FAULT(KILL))
        try_changed(index, (struct system_fault){fault.moment, FAULT_KILL, fault.target, .nanos = fault.nanos});
    if (index >= count_of(plan))
        return;
    fault = *fault_at(plan, index);
    if (fault.argument && fault.kind != FAULT_STALL) {
        fault.argument = 0;
        try_changed(index, fault);
    }
    for (size_t i = 0; i < sizeof ROUND_NANOS / sizeof *ROUND_NANOS && index < count_of(plan); i++) {
        fault = *fault_at(plan, index);
        if (ROUND_NANOS[i] >= llabs(fault.nanos))
            return;
        fault.nanos = fault.nanos < 0 ? -ROUND_NANOS[i] : ROUND_NANOS[i];
        if (try_changed(index, fault))
            return;
    }
}

static bool try_plain_schedule(void)
{
    if (!shrinking.hunt->plan.seed)
        return false;
    struct fault_plan plan = present_plan();
    plan.seed = 0;
    return try_plan(plan);
}

void system_shrink(struct system_hunt *hunt, fresh_trial try_fresh)
{
    shrinking = (typeof(shrinking)){.hunt = hunt};
    while (drop_faults(false) || try_plain_schedule() || drop_faults(true) || search_for_fewer(try_fresh))
        continue;
    for (size_t i = 0; i < count_of(&hunt->plan); i++)
        simplify_fault(i);
    while (try_plain_schedule() || drop_faults(false))
        continue;
}
