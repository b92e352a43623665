/* Sets the stage for a plan, and plays it. */
#include "analysis/hunt/rerun.h"

#include "analysis/hunt/plan_player.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/stage.h"

void rerun_keep(struct kept_plan *kept, const struct plan *plan)
{
    struct span knowledge = points_knowledge();
    plan_copy(&kept->plan, plan);
    kept->plan.setting.has_weak_memory = plan_variations(plan) & VARIATION(MEMORY);
    kept->knowledge.length = 0;
    buffer_append(&kept->knowledge, knowledge.data, knowledge.length);
}

void rerun_restore_points(const struct kept_plan *kept)
{
    points_replace_knowledge(buffer_span(&kept->knowledge));
    stage_invalidate_probes();
}

bool rerun_plan(struct trial *trial, const struct plan *plan, struct problem *problem)
{
    trial->plan.setting = plan->setting;
    trial->decider = plan_player_of(plan);
    if (!stage_set(plan->setting, trial->learns, problem))
        return false;
    trial_run(trial);
    return true;
}

bool rerun_believes_failure(const struct trial *trial)
{
    if (!verdict_is_failure(&trial->verdict) || !plan_has(&trial->plan, CHOICE_STALL))
        return verdict_is_failure(&trial->verdict);
    struct trial hidden = {.learns = trial->learns, .hides_stalls = true};
    bool recurs =
        rerun_plan(&hidden, &trial->plan, &(struct problem){""}) && rerun_ends_alike(&hidden.verdict, &trial->verdict);
    buffer_free(&hidden.plan.choices);
    return recurs;
}
