/* Draws a few sites, often the plan's own, and preempts once at each. Who runs when a thread gives way is free. */
#include "analysis/hunt/preemption_bounding.h"

#include "analysis/hunt/plan_player.h"

#include <sys/param.h>

enum { MOST_PREEMPTIONS = 4 };

struct planned_preemption {
    uint64_t site;
    int64_t passes; /* that it lets by first; below 0 once it is sprung */
};

static struct {
    struct decider decider;
    struct site_list *sites;
    uint64_t random_state, free_odds;
    struct planned_preemption ambushes[MOST_PREEMPTIONS];
    size_t ambush_count;
    bool varies_notify;
} bounding;

static uint64_t below(uint64_t bound)
{
    return random_below(&bounding.random_state, bound);
}

static bool springs_ambush(const struct choice_point *moment)
{
    site_list_add(bounding.sites, moment->site);
    for (struct planned_preemption *ambush = bounding.ambushes; ambush < bounding.ambushes + bounding.ambush_count;
         ambush++)
        if (ambush->site == moment->site && ambush->passes-- == 0)
            return true;
    return false;
}

static uint32_t pick(struct decider *decider, const struct choice_point *moment, const uint32_t *threads,
                     uint32_t count, uint32_t usual)
{
    (void)decider;
    if (moment->kind == AT_NOTIFY && !bounding.varies_notify)
        return usual;
    if (moment->kind >= AT_NOTIFY)
        return below(bounding.free_odds) ? usual : threads[below(count)];
    if (!springs_ambush(moment))
        return usual;
    uint32_t other = threads[below(count - 1)];
    return other == usual ? threads[count - 1] : other;
}

static struct planned_preemption draw_ambush(const struct plan *plan)
{
    struct planned_preemption ambush = {site_list_at(bounding.sites, below(UINT64_MAX)),
                                        (int64_t)below(1U << below(3))};
    uint64_t seen = 0;
    BUFFER_EACH (const struct choice, choice, &plan->choices)
        if (choice_preempts(choice) && below(2 * ++seen) == 0)
            ambush = (struct planned_preemption){choice->moment.site,
                                                 below(2) ? choice->moment.occurrence - 1 : ambush.passes};
    return ambush;
}

struct decider *preemption_bounding_draw(uint64_t seed, const struct plan *plan, size_t most_preemptions,
                                         struct site_list *sites)
{
    const struct decider *player = plan_player_without_holds(plan);
    bounding = (typeof(bounding)){{player->vary, pick, .answer = player->answer},
                                  sites,
                                  seed,
                                  .varies_notify = plan_variations(plan) & VARIATION(NOTIFY)};
    bounding.free_odds = 1U << below(3);
    size_t most = MIN(most_preemptions, (size_t)MOST_PREEMPTIONS);
    bounding.ambush_count = most ? 1 + below(most) : 0;
    for (size_t i = 0; i < bounding.ambush_count; i++)
        bounding.ambushes[i] = draw_ambush(plan);
    return &bounding.decider;
}
