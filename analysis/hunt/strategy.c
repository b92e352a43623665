/* Five ways to schedule, since each finds at once some bugs that the others need very long for.
 *
 *   walk   switches to a random thread at each point, with one probability for the whole trial.
 *   PCT    runs the thread of highest priority, and lowers that at a few random steps (Burckhardt and others, 2010).
 *   POS    gives each pending operation a random priority, drawn again when another thread has touched its object
 *          (Yuan, Yang and Gu, 2018).
 *   stall  is PCT that lowers a thread's priority at a few random sites instead. The number of steps and of threads
 *          then does not matter.
 *   hold   is for programs that sleep. It stops a thread at one site, mostly of the program's own, and ends sleeps
 *          rather than let it go on; or it ends a sleep as that begins. */
#include "analysis/hunt/strategy.h"

#include "analysis/hunt/calendar.h"
#include "analysis/hunt/sleeps.h"
#include "analysis/hunt/stale_choices.h"
#include "analysis/hunt/virtual_order.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "vm/control/perturbation.h"

#include <sys/param.h>

enum {
    MARKS = 5,
    SPURIOUS_WAKES = 2,
    LONGEST_DELAY_NANOS = 1000000,
    LATE_TIMERS = 3,
    NANOS_PER_SECOND = 1000000000,
    HOUR_SECONDS = 3600,
    DAY_SECONDS = 86400,
    /* Priorities can starve a thread behind two that wake each other, so past this the plain run takes over. */
    UNFAIR_STEPS = 5000,
    UNFAIR_TRIALS = 4,
};

enum method_of_choice { WALK, PCT, POS, STALL, HOLD };

struct thread_priority {
    int64_t priority; /* 0 until it is drawn; negative once lowered */
    uint32_t object;
};

static struct {
    struct decider decider;
    struct trial_history *experience;
    struct buffer contestants;
} strategy;

static struct draw {
    uint64_t random, step;
    enum method_of_choice method;
    uint64_t switch_odds;
    uint64_t marks[MARKS]; /* steps for PCT, sites for STALL */
    size_t mark_count;
    uint64_t stall_odds;
    int64_t lowest;
    uint64_t hold_site; /* 0: at no site, but as a sleep begins */
    uint32_t held;

    /* Odds of 0 mean never. */
    uint64_t timeout_odds, spurious_odds, collect_odds, collect_site, transfer_odds, port_odds;
    uint32_t spurious_left, collections_left, collection_manner, late_timers_left;
    uint32_t date, delay; /* 0 for none */
    bool varies_notify, rehashes, shuffles;
} draw;

static uint64_t below(uint64_t bound)
{
    return random_below(&draw.random, bound);
}

static bool one_in(uint64_t odds)
{
    return odds && below(odds) == 0;
}

static int64_t any_priority(void)
{
    return 1 + (int64_t)below(INT64_MAX);
}

static struct thread_priority *contestant_of(uint32_t thread)
{
    while (BUFFER_COUNT(&strategy.contestants, struct thread_priority) <= thread)
        BUFFER_PUSH(&strategy.contestants, struct thread_priority, {0});
    struct thread_priority *contestant = &BUFFER_ITEMS(&strategy.contestants, struct thread_priority)[thread];
    if (!contestant->priority)
        contestant->priority = any_priority();
    return contestant;
}

static uint32_t highest(const uint32_t *threads, uint32_t count)
{
    uint32_t best = 0;
    int64_t best_priority = INT64_MIN;
    for (uint32_t i = 0; i < count; i++) {
        int64_t priority = contestant_of(threads[i])->priority;
        best = priority > best_priority ? threads[i] : best;
        best_priority = MAX(priority, best_priority);
    }
    return best;
}

static bool is_marked(uint64_t step_or_site)
{
    for (size_t i = 0; i < draw.mark_count; i++)
        if (draw.marks[i] == step_or_site)
            return true;
    return false;
}

static uint32_t pick(struct decider *decider, const struct choice_point *moment, const uint32_t *threads,
                     uint32_t count, uint32_t usual)
{
    (void)decider;
    if (moment->kind == AT_NOTIFY)
        return draw.varies_notify ? threads[below(count)] : usual;
    bool may_stay = moment->kind < AT_SLICE_END;
    if (may_stay)
        site_list_add(&strategy.experience->contested, moment->site);
    if (++draw.step > UNFAIR_STEPS + UNFAIR_TRIALS * strategy.experience->steps)
        return usual;
    if (draw.method == WALK)
        return may_stay && !one_in(draw.switch_odds) ? usual : threads[below(count)];
    if (draw.method == PCT ? is_marked(draw.step) : is_marked(moment->site) && one_in(draw.stall_odds))
        contestant_of(moment->thread)->priority = --draw.lowest;
    return highest(threads, count);
}

static void picked(struct decider *decider, const struct choice_point *moment, uint32_t thread)
{
    (void)decider;
    if (draw.method != POS) {
        if (moment->kind == AT_YIELD || moment->kind == AT_SLICE_END)
            contestant_of(moment->thread)->priority = --draw.lowest;
        return;
    }
    uint32_t object = contestant_of(thread)->object;
    BUFFER_EACH (struct thread_priority, other, &strategy.contestants)
        if (other->priority && other->object == object)
            other->priority = 0;
}

static void wake_any_waiter(void)
{
    uint32_t chosen = 0, count = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (trial_is_programs(thread) && perturbation_can_wake(thread) && one_in(++count))
            chosen = thread->id;
    if (chosen)
        draw.spurious_left -= trial_vary(CHOICE_SPURIOUS, chosen);
}

static bool end_any_sleep(void)
{
    uint32_t sleeper = sleeps_choose(below(UINT64_MAX));
    if (!sleeper || !trial_vary(CHOICE_STALL, sleeper))
        return false;
    contestant_of(sleeper)->priority = INT64_MAX;
    return true;
}

static void hold(const struct choice_point *moment)
{
    if (!draw.hold_site) {
        if (moment->kind == AT_BLOCK && one_in(2))
            end_any_sleep();
        return;
    }
    if (!draw.held && moment->site == draw.hold_site && one_in(draw.stall_odds)) {
        draw.held = moment->thread;
        contestant_of(draw.held)->priority = INT64_MIN + 1;
    }
    if (draw.held && scheduling_runnable_count() == 1 && machine_is_runnable(draw.held) && !end_any_sleep()) {
        contestant_of(draw.held)->priority = --draw.lowest;
        draw.held = 0;
    }
}

static uint32_t answer(struct decider *decider, const struct choice_point *moment, enum choice_kind kind,
                       uint32_t bound)
{
    (void)decider;
    if (choice_kind_variations(kind) == VARIATION(MEMORY))
        return stale_choices_answer(moment, kind, bound);
    bool varies = kind == CHOICE_LISTING    ? draw.shuffles
                  : kind == CHOICE_PORT     ? one_in(draw.port_odds)
                  : kind == CHOICE_LATENESS ? draw.late_timers_left && one_in(2)
                                            : one_in(draw.transfer_odds);
    if (!varies)
        return 0;
    draw.late_timers_left -= kind == CHOICE_LATENESS;
    /* A header is cut within its first bytes, and the last port that was freed is the likeliest to be counted on. */
    bool is_small = kind != CHOICE_LISTING && kind != CHOICE_LATENESS && one_in(3);
    uint32_t most = is_small ? 1U << below(3) : bound;
    return 1 + (uint32_t)below(MIN(most, bound - 1));
}

static void vary(struct decider *decider, const struct choice_point *moment)
{
    (void)decider;
    if (draw.method == POS)
        *contestant_of(moment->thread) = (struct thread_priority){any_priority(), moment->object};
    virtual_order_vary(moment);
    if (moment->kind == AT_START && draw.rehashes)
        trial_vary(CHOICE_REHASH, (uint32_t)below(UINT32_MAX));
    if (moment->kind == AT_START && draw.date)
        trial_vary(CHOICE_DATE, draw.date);
    if (moment->kind == AT_START && draw.delay)
        trial_vary(CHOICE_DELAY, draw.delay);
    if (moment->kind == AT_POINT && strategy.experience->has_sleeps)
        site_list_add(moment->is_in_library ? &strategy.experience->any : &strategy.experience->own, moment->site);
    if (draw.method == HOLD)
        hold(moment);
    /* Few moments are blocks, and a thread's own is the likeliest time for its wait to end early. */
    bool blocks = moment->kind == AT_BLOCK;
    if (one_in(blocks ? MIN(draw.timeout_odds, 3U) : draw.timeout_odds) && !trial_vary(CHOICE_TIMEOUT, 0))
        end_any_sleep();
    if (draw.spurious_left && one_in(blocks || perturbation_can_wake(current_thread) ? 3 : draw.spurious_odds))
        wake_any_waiter();
    if (draw.collect_odds && moment->kind == AT_POINT) {
        if (!moment->is_in_library)
            site_list_add(&strategy.experience->all, moment->site);
        if (draw.collections_left && moment->site == draw.collect_site && one_in(draw.collect_odds))
            draw.collections_left -= trial_vary(CHOICE_COLLECT, draw.collection_manner);
    }
}

static void draw_method(struct trial_history *experience)
{
    static const enum method_of_choice shares[] = {WALK, WALK, PCT, PCT, PCT, POS, POS, STALL, STALL, STALL};
    uint64_t steps = experience->steps + 1;
    draw.method = shares[below(COUNT_OF(shares))];
    draw.switch_odds = one_in(2) ? 1U << below(4) : 1 + steps / (2 + below(8));
    draw.stall_odds = one_in(2) ? 1 : 2 + below(1 + steps / 16);
    draw.mark_count = draw.method == POS || draw.method == WALK ? 0 : 1 + below(1 + below(MARKS));
    for (size_t i = 0; i < draw.mark_count; i++)
        draw.marks[i] = draw.method == PCT
                            ? 1 + below(steps)
                            : site_list_at(&experience->contested,
                                           i ? below(UINT64_MAX) : (experience->stall_place += GOLDEN_STEP));
}

static void draw_hold(struct trial_history *experience)
{
    const struct site_list *sites = experience->own.sites.length && !one_in(4) ? &experience->own : &experience->any;
    draw.method = HOLD;
    draw.mark_count = 0;
    draw.stall_odds = one_in(4) ? 2 + below(4) : 1;
    draw.hold_site = one_in(4) ? 0 : site_list_at(sites, experience->hold_place += GOLDEN_STEP);
}

/* A trial starts on a whole second. Returns a delay that makes a second, and so a millisecond, begin between two
 * readings of the clock; and how many seconds into the trial that is. */
static uint32_t aim_between_readings(const struct clock_readings *readings, uint32_t *seconds)
{
    int64_t gap = readings->gaps[below(MIN(readings->count, COUNT_OF(readings->gaps)))];
    *seconds = (uint32_t)(gap / NANOS_PER_SECOND + 1);
    return (uint32_t)(NANOS_PER_SECOND - gap % NANOS_PER_SECOND);
}

static void draw_time(unsigned variations, const struct clock_readings *readings)
{
    bool varies_clock = variations & VARIATION(CLOCK), aims = varies_clock && readings->count && one_in(3);
    uint32_t seconds = 0;
    if (varies_clock && (aims || one_in(3)))
        draw.delay = aims ? aim_between_readings(readings, &seconds) : (uint32_t)below(LONGEST_DELAY_NANOS);
    draw.late_timers_left = varies_clock && one_in(3) ? LATE_TIMERS : 0;
    if (!(variations & VARIATION(DATE)) || !readings->count || one_in(3))
        return;
    uint32_t instant = calendar_draw(&draw.random), reach = one_in(2) ? HOUR_SECONDS : DAY_SECONDS;
    draw.date = aims ? instant - seconds : instant - reach + (uint32_t)below(reach + reach / 2);
}

static void draw_variations(unsigned variations, struct trial_history *experience)
{
    uint64_t steps = experience->steps + 2;
    draw.varies_notify = variations & VARIATION(NOTIFY) && one_in(2);
    draw.rehashes = variations & VARIATION(HASHES) && !one_in(4);
    draw.shuffles = variations & VARIATION(DIRECTORY_ORDER) && one_in(2);
    draw.transfer_odds = variations & VARIATION(SHORT_IO) && one_in(4) ? 1U << below(5) : 0;
    draw.port_odds = variations & VARIATION(PORTS) && one_in(4) ? 1 + below(3) : 0;
    draw_time(variations, &experience->readings);
    if (variations & VARIATION(TIMEOUTS) && experience->has_sleeps && one_in(3))
        draw_hold(experience);
    draw.timeout_odds = variations & VARIATION(TIMEOUTS) && one_in(3) ? 1 + below(steps) : 0;
    draw.spurious_left = variations & VARIATION(SPURIOUS) && one_in(6) ? 1 + below(SPURIOUS_WAKES) : 0;
    draw.spurious_odds = steps;
    if (!(variations & VARIATION(GC)))
        return;
    draw.collect_site = site_list_at(&experience->all, experience->collect_place += GOLDEN_STEP);
    draw.collect_odds = one_in(3) ? 1U << below(6) : 1;
    draw.collections_left = one_in(4) ? 2 : 1;
    draw.collection_manner = (one_in(3) ? PERTURB_CLEAR_SOFT : 0) |
                             (variations & VARIATION(LIVENESS) && !one_in(3) ? PERTURB_FORGET_DEAD_LOCALS : 0);
}

struct decider *strategy_draw(uint64_t seed, unsigned variations, struct trial_history *experience)
{
    draw = (struct draw){.random = seed};
    draw_method(experience);
    draw_variations(variations, experience);
    virtual_order_draw(origin_mix(seed, 1), variations);
    if (variations & VARIATION(MEMORY))
        stale_choices_draw(origin_mix(seed, 2));
    strategy.contestants.length = 0;
    strategy.experience = experience;
    strategy.decider = (struct decider){vary, pick, picked, answer, false};
    return &strategy.decider;
}

void strategy_finish(const struct trial *trial)
{
    strategy.experience->has_sleeps |= sleeps_have_occurred();
    strategy.experience->readings = trial->readings;
    /* It rises at once and falls slowly, but no trial that spins can more than double it. */
    uint64_t *steps = &strategy.experience->steps;
    if (!*steps)
        *steps = draw.step;
    else if (draw.step > *steps)
        *steps += (MIN(draw.step, 2 * *steps) - *steps + 1) / 2;
    else
        *steps -= (*steps - draw.step) / 16;
}

void experience_free(struct trial_history *experience)
{
    site_list_free(&experience->contested);
    site_list_free(&experience->all);
    site_list_free(&experience->own);
    site_list_free(&experience->any);
}
