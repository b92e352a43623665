/* One bounded search for each variation of the plan. */
#include "analysis/hunt/dependence.h"

#include "analysis/hunt/shrink.h"
#include "analysis/hunt/stage.h"
#include "analysis/origin.h"

#include <sys/param.h>

/* A search has twice the trials that the find took, and more while they are cheap. Costs are in ticks. */
enum {
    LEAST_TRIALS = 32,
    /* Another way to the failure must also draw its stale read, which a find may have done by luck. */
    STALE_READ_FACTOR = 8,
    LEAST_VALUE_TRIALS = 200,
    MOST_COST = 1000000000,
    CHEAP_TRIALS = 2000,
    CHEAP_COST = 60000000,
};

static struct {
    const struct verdict *verdict;
    uint64_t trials, owed_trials, cost, stage_start;
} attempt;

static bool is_out_of_time(void)
{
    return trial_rules.is_over && trial_rules.is_over();
}

static bool may_go_on(void)
{
    uint64_t cost = attempt.cost + stage_cost() - attempt.stage_start;
    return !is_out_of_time() &&
           (attempt.trials < LEAST_TRIALS || (attempt.trials < attempt.owed_trials && cost < MOST_COST) ||
            (attempt.trials < CHEAP_TRIALS && cost < CHEAP_COST));
}

static bool is_the_failure(const struct trial *trial)
{
    attempt.trials++;
    attempt.cost += trial->cost;
    return rerun_ends_alike(&trial->verdict, attempt.verdict) && rerun_believes_failure(trial);
}

static unsigned variations_in(const struct plan *plan)
{
    return plan_variations(plan) | stage_variations(plan->setting);
}

static bool needs_less(const struct plan *plan, const struct plan *than)
{
    int fewer = __builtin_popcount(variations_in(than)) - __builtin_popcount(variations_in(plan));
    return fewer > 0 || (fewer == 0 && plan_preemptions(plan) <= plan_preemptions(than));
}

/* A hang is not taken over, since here none is confirmed. */
static void consider(struct kept_plan *failing, struct plan *found, const struct hunt_search *search)
{
    struct trial check = {0};
    if (attempt.verdict->kind == VERDICT_HANG || shrink(found, attempt.verdict, search) == ONLY_WARM)
        return;
    if (rerun_plan(&check, found, &(struct problem){""}) && rerun_ends_alike(&check.verdict, attempt.verdict) &&
        needs_less(&check.plan, &failing->plan))
        rerun_keep(failing, &check.plan);
    buffer_free(&check.plan.choices);
}

unsigned dependence_find(struct kept_plan *failing, const struct verdict *verdict, struct hunt_search search,
                         uint64_t trials)
{
    const unsigned allowed = trial_rules.variations;
    unsigned tested = 0, needed = 0;
    struct trial trial = {0};
    search.may_go_on = may_go_on;
    search.is_wanted = is_the_failure;
    for (unsigned left; (left = variations_in(&failing->plan) & ~tested);) {
        unsigned variation = left & -left;
        tested |= variation;
        attempt = (typeof(attempt)){verdict, .owed_trials = 2 * trials, .stage_start = stage_cost()};
        search.seed = origin_mix(search.seed, variation);
        search.favoured = variations_in(&failing->plan) & VARIATION(MEMORY);
        attempt.owed_trials *= search.favoured && variation != VARIATION(MEMORY) ? STALE_READ_FACTOR : 1;
        if (variation & VALUE_VARIATIONS) {
            search.favoured |= VALUE_VARIATIONS;
            attempt.owed_trials = MAX(attempt.owed_trials, (uint64_t)LEAST_VALUE_TRIALS);
        }
        trial_rules.variations = allowed & ~variation;
        bool recurs = search_run(&search, &trial);
        trial_rules.variations = allowed;
        if (recurs)
            consider(failing, &trial.plan, &search);
        else if (attempt.trials >= LEAST_TRIALS)
            needed |= variation;
        rerun_restore_points(failing);
    }
    buffer_free(&trial.plan.choices);
    return needed & variations_in(&failing->plan);
}
