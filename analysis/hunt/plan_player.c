/* Looks each moment up in the plan, where the choices of one moment are next to each other. */
#include "analysis/hunt/plan_player.h"

#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"

#include <sys/param.h>

static struct {
    const struct choice *choices;
    size_t count;
    struct key_map first_at; /* by moment, from 1 */
    struct key_map deferred; /* by thread: whom it is to give way to */
    bool skips_holds;
    struct buffer *wakes; /* or NULL */
} follower;

/* The first choice at a moment from `after` on, or from the start for NULL; NULL if there is none. */
static const struct choice *next_choice(const struct choice_point *moment, const struct choice *after)
{
    uint64_t key = choice_point_key(moment);
    size_t index = after ? (size_t)(after - follower.choices) + 1 : key_map_get(&follower.first_at, key) - 1;
    return index < follower.count && choice_point_key(&follower.choices[index].moment) == key ? &follower.choices[index]
                                                                                              : NULL;
}

static uint64_t *deferred_by(uint32_t thread)
{
    return key_map_at(&follower.deferred, origin_mix(0, thread));
}

static void vary(struct decider *decider, const struct choice_point *moment)
{
    (void)decider;
    for (const struct choice *choice = NULL; (choice = next_choice(moment, choice));) {
        if (choice->kind == CHOICE_DEFERRED_SWITCH)
            *deferred_by(moment->thread) = choice->argument;
        else if (choice->kind != CHOICE_HOLD || !follower.skips_holds)
            trial_vary(choice->kind, choice->argument);
    }
}

static uint32_t pick(struct decider *decider, const struct choice_point *moment, const uint32_t *threads,
                     uint32_t count, uint32_t usual)
{
    (void)decider;
    uint64_t wanted = 0;
    for (const struct choice *choice = NULL; (choice = next_choice(moment, choice));)
        if (choice->kind == CHOICE_SWITCH || choice->kind == CHOICE_NOTIFY)
            wanted = choice->argument;
    if (moment->kind >= AT_SLICE_END && *deferred_by(moment->thread)) {
        wanted = *deferred_by(moment->thread);
        *deferred_by(moment->thread) = 0;
    }
    for (uint32_t i = 0; i < count; i++)
        if (threads[i] == wanted)
            return threads[i];
    /* A preemption is mostly there to stop this thread, whoever runs instead. */
    return wanted && moment->kind < AT_NOTIFY ? threads[threads[0] == usual] : usual;
}

static uint32_t answer(struct decider *decider, const struct choice_point *moment, enum choice_kind kind,
                       uint32_t bound)
{
    (void)decider;
    if (moment->kind == AT_WAKE && follower.wakes)
        BUFFER_PUSH(follower.wakes, struct choice_point, *moment);
    const struct choice *choice = next_choice(moment, NULL);
    return choice && choice->kind == kind ? MIN(choice->argument, bound - 1) : 0;
}

struct decider *plan_player_of(const struct plan *plan)
{
    static struct decider decider = {vary, pick, .answer = answer};
    decider.holds_woken = plan_has(plan, CHOICE_HOLD);
    follower.skips_holds = false;
    follower.wakes = NULL;
    key_map_free(&follower.first_at);
    key_map_free(&follower.deferred);
    follower.choices = BUFFER_ITEMS(&plan->choices, const struct choice);
    follower.count = BUFFER_COUNT(&plan->choices, struct choice);
    for (size_t i = follower.count; i-- > 0;)
        *key_map_at(&follower.first_at, choice_point_key(&follower.choices[i].moment)) = i + 1;
    return &decider;
}

struct decider *plan_player_without_holds(const struct plan *plan)
{
    struct decider *decider = plan_player_of(plan);
    follower.skips_holds = true;
    decider->holds_woken = false;
    return decider;
}

struct decider *plan_player_noting_wakes(const struct plan *plan, struct buffer *wakes)
{
    struct decider *decider = plan_player_of(plan);
    follower.wakes = wakes;
    decider->holds_woken = true;
    return decider;
}
