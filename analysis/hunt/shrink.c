/* The shrinker: a greedy descent from a plan to a lighter one that ends the same way.
 *
 * Each pass edits the best plan and runs it. Cheap passes mostly come first: drop all the choices of one kind,
 * thread or site; drop runs of them, as delta debugging does; weaken single ones. The dear ones search afresh, with
 * fewer points or preemptions (preemption_bounding.h). After any gain it starts again from the first pass.
 *
 * Invariants:
 * - What it adopts is the log of the trial, not the edit. So the best plan has really run, and has no choice that
 *   went unused.
 * - An adopted trial has the verdict's kind and, unless that is a pass, its signature.
 * - Within the loop each adopted plan weighs less than the last, so the loop ends. Only the return to the plain boot
 *   is taken whatever it weighs.
 * - Effort is counted in ticks and bounded, and so is time, so the result need not be the lightest there is. */
#include "analysis/hunt/shrink.h"

#include "analysis/hunt/plan_player.h"
#include "analysis/hunt/preemption_bounding.h"
#include "analysis/hunt/rerun.h"
#include "analysis/hunt/stage.h"
#include "analysis/hunt/starts.h"

#include <sys/param.h>

/* As a trial's cost. For the first few trials the effort may be overrun. */
enum {
    EFFORT = 600000000,
    OVERRUN = 8,
    LEAST_TRIALS = 40,
    BOUNDING_EFFORT = 40000000,
    BOUNDING_TRIALS_PER_PREEMPTION = 300,
    /* A plan with more choices, or more preemptions, is first looked for anew among those that have only holds. */
    FEW_CHOICES = 12,
    FEW_PREEMPTIONS = 3,
    HOLDS_TRIED = 64,
    FEW_THREADS = 4,
    WAKES_TRIED = 400,
    FRESH_EFFORT = 2000000000,
    FRESH_TRIALS = 3000,
};

struct shrinker {
    struct plan *best, candidate;
    const struct verdict *verdict;
    const struct hunt_search *search;
    struct trial trial;
    uint64_t cost, trials, weight;
    bool has_narrowed, has_tried_own_points;
    unsigned searched_without; /* a set of variations */
};

static size_t count_of(const struct plan *plan)
{
    return BUFFER_COUNT(&plan->choices, struct choice);
}

static struct choice choice_at(const struct shrinker *self, size_t index)
{
    return BUFFER_ITEMS(&self->best->choices, struct choice)[index];
}

static bool is_spent(const struct shrinker *self)
{
    return self->cost > (uint64_t)EFFORT * (self->trials < LEAST_TRIALS ? OVERRUN : 1) ||
           (trial_rules.is_over && trial_rules.is_over());
}

/* Whether a smaller argument makes a plainer story. */
static bool has_strength(const struct choice *choice)
{
    return choice->kind == CHOICE_COLLECT || choice->kind == CHOICE_STALE_READ;
}

/* Preemptions weigh most, then the kinds of variation, then the points, since fewer make a clearer story. */
static uint64_t weight_of(const struct trial *trial)
{
    const struct plan *plan = &trial->plan;
    uint64_t weight = ((uint64_t)trial->slices_ended << 30) +
                      ((uint64_t)__builtin_popcount(plan_variations(plan)) << 20) +
                      ((uint64_t)plan->setting.points << 16);
    BUFFER_EACH (const struct choice, choice, &plan->choices)
        weight += choice_preempts(choice) ? 1UL << 30 : 4 + (has_strength(choice) ? choice->argument : 0);
    return weight;
}

static bool ends_the_same(struct shrinker *self, struct decider *decider)
{
    struct problem ignored;
    struct trial *trial = &self->trial;
    if (is_spent(self) || !stage_set(self->candidate.setting, false, &ignored))
        return false;
    trial->plan.setting = self->candidate.setting;
    trial->decider = decider;
    trial_run(trial);
    self->trials++;
    self->cost += trial->cost;
    return rerun_ends_alike(&trial->verdict, self->verdict);
}

static bool adopt_trial(struct shrinker *self)
{
    plan_copy(self->best, &self->trial.plan);
    self->weight = weight_of(&self->trial);
    return true;
}

static bool try_decider(struct shrinker *self, struct decider *decider)
{
    return ends_the_same(self, decider) && weight_of(&self->trial) < self->weight && adopt_trial(self);
}

static bool try_candidate(struct shrinker *self)
{
    return try_decider(self, plan_player_of(&self->candidate));
}

/* Tries the plan with the choices from `first` up to `end` replaced by one, or by none for NULL. */
static bool try_replacing(struct shrinker *self, size_t first, size_t end, const struct choice *replacement)
{
    const struct buffer *choices = &self->best->choices;
    size_t size = sizeof(struct choice);
    self->candidate.setting = self->best->setting;
    self->candidate.choices.length = 0;
    buffer_append(&self->candidate.choices, choices->data, first * size);
    if (replacement)
        buffer_append(&self->candidate.choices, replacement, size);
    buffer_append(&self->candidate.choices, choices->data + end * size, choices->length - end * size);
    return try_candidate(self);
}

/* Tries the plan without all the choices that are like one of them. */
static bool drop_alike(struct shrinker *self, bool (*are_alike)(const struct choice *a, const struct choice *b))
{
    bool has_shrunk = false;
    for (size_t i = 0; i < count_of(self->best) && !is_spent(self); i++) {
        struct choice model = choice_at(self, i);
        bool is_first = true;
        self->candidate.setting = self->best->setting;
        self->candidate.choices.length = 0;
        for (size_t j = 0; j < count_of(self->best) && is_first; j++) {
            struct choice choice = choice_at(self, j);
            if (!are_alike(&model, &choice))
                BUFFER_PUSH(&self->candidate.choices, struct choice, choice);
            else
                is_first = j >= i;
        }
        if (is_first && try_candidate(self)) {
            has_shrunk = true;
            i--;
        }
    }
    return has_shrunk;
}

static bool have_same_kind(const struct choice *a, const struct choice *b)
{
    return a->kind == b->kind && choice_preempts(a) == choice_preempts(b);
}

static bool have_same_thread(const struct choice *a, const struct choice *b)
{
    return have_same_kind(a, b) && a->moment.thread == b->moment.thread;
}

static bool have_same_site(const struct choice *a, const struct choice *b)
{
    return have_same_kind(a, b) && a->moment.site == b->moment.site;
}

/* Runs of choices, from halves down to pairs and single ones, the later ones first. */
static bool drop_runs(struct shrinker *self)
{
    bool has_shrunk = false;
    for (size_t length = count_of(self->best); length > 0; length = length > 4 ? length / 2 : length - 1) {
        size_t stride = length > 4 ? length : 1;
        for (size_t end = count_of(self->best); end >= length && !is_spent(self);) {
            has_shrunk |= try_replacing(self, end - length, end, NULL);
            end = MIN(end - stride, count_of(self->best));
        }
    }
    return has_shrunk;
}

/* A preemption may only be there to get the order of two threads right, and a collection may be stronger than needed.
 */
static bool soften(struct shrinker *self)
{
    bool has_shrunk = false;
    for (size_t i = 0; i < count_of(self->best); i++) {
        struct choice choice = choice_at(self, i);
        if (choice_preempts(&choice) && choice.kind == CHOICE_SWITCH) {
            choice.kind = CHOICE_DEFERRED_SWITCH;
            has_shrunk |= try_replacing(self, i, i + 1, &choice);
        }
        for (uint32_t manner = 0; has_strength(&choice) && manner < choice.argument; manner++)
            if (try_replacing(self, i, i + 1, &(struct choice){choice.moment, choice.kind, manner}))
                return true;
    }
    return has_shrunk;
}

/* Switches at once to a thread that would have run later, and drops what came between. */
static bool cut_across(struct shrinker *self)
{
    for (size_t first = 0; first < count_of(self->best); first++)
        for (size_t last = count_of(self->best); choice_at(self, first).kind == CHOICE_SWITCH && --last > first;) {
            struct choice choice = choice_at(self, first), later = choice_at(self, last);
            if (is_spent(self))
                return false;
            choice.argument = later.argument;
            if (later.kind == CHOICE_SWITCH && try_replacing(self, first, last + 1, &choice))
                return true;
            choice.argument = later.moment.thread;
            if (last > first + 1 && try_replacing(self, first, last, &choice))
                return true;
        }
    return false;
}

/* The thread that must run next need not be one that any choice names. */
static bool redirect(struct shrinker *self)
{
    uint32_t last_thread = self->trial.last_thread;
    for (size_t i = 0; i + 1 < count_of(self->best); i++) {
        struct choice choice = choice_at(self, i);
        bool preempts = choice_preempts(&choice) && choice.kind == CHOICE_SWITCH;
        for (choice.argument = last_thread; preempts && choice.argument > 0 && !is_spent(self); choice.argument--)
            if (try_replacing(self, i, count_of(self->best), &choice))
                return true;
    }
    return false;
}

static void try_boot(struct shrinker *self, uint64_t boot_seed, uint32_t processors)
{
    if (self->best->setting.boot_seed == boot_seed && self->best->setting.processors == processors)
        return;
    plan_copy(&self->candidate, self->best);
    self->candidate.setting.boot_seed = boot_seed;
    self->candidate.setting.processors = processors;
    self->trials = 0;
    if (ends_the_same(self, plan_player_of(&self->candidate)))
        adopt_trial(self);
}

static void try_plain_boot(struct shrinker *self, uint64_t boot_seed)
{
    try_boot(self, boot_seed, self->best->setting.processors);
    try_boot(self, self->best->setting.boot_seed, 0);
}

/* The ends of time slices are preemptions too, and mostly needless ones. */
static bool lengthen_turns(struct shrinker *self)
{
    plan_copy(&self->candidate, self->best);
    self->candidate.setting.has_long_turns = true;
    return !self->best->setting.has_long_turns && self->weight >> 30 > plan_preemptions(self->best) &&
           try_candidate(self);
}

/* Among plans like the candidate. */
static bool search_near_candidate(struct shrinker *self, size_t most_preemptions)
{
    struct site_list sites = {0};
    /* Few bugs need more than two, so a plan with more is worth a longer look. */
    uint64_t count = plan_preemptions(self->best), factor = count > 2 ? 4 : 1;
    uint64_t most_cost = self->cost + factor * BOUNDING_EFFORT,
             most_trials = factor * count * BOUNDING_TRIALS_PER_PREEMPTION;
    bool has_shrunk = false;
    for (uint64_t i = 0;
         i < most_trials && (self->cost < most_cost || i < LEAST_TRIALS) && !has_shrunk && !is_spent(self); i++)
        has_shrunk = try_decider(
            self, preemption_bounding_draw(origin_mix(1, self->trials), &self->candidate, most_preemptions, &sites));
    site_list_free(&sites);
    return has_shrunk;
}

static bool search_bounded(struct shrinker *self, struct setting setting, size_t most_preemptions)
{
    plan_copy(&self->candidate, self->best);
    self->candidate.setting = setting;
    return search_near_candidate(self, most_preemptions);
}

/* A change to the carriers or their queue renumbers the threads, so the switches have to be found anew without it. */
static bool search_without(struct shrinker *self, enum choice_kind kind, unsigned variation)
{
    if (!(plan_variations(self->best) & variation & ~self->searched_without))
        return false;
    self->searched_without |= variation;
    self->candidate.setting = self->best->setting;
    self->candidate.choices.length = 0;
    BUFFER_EACH (struct choice, choice, &self->best->choices)
        if (choice->kind != kind)
            BUFFER_PUSH(&self->candidate.choices, struct choice, *choice);
    return search_near_candidate(self, plan_preemptions(self->best));
}

static bool save_a_preemption(struct shrinker *self)
{
    size_t count = plan_preemptions(self->best);
    return count && search_bounded(self, self->best->setting, count - 1);
}

/* A failure that turned up among many points can mostly be had with the few that are contended. */
static bool narrow_points(struct shrinker *self)
{
    struct setting setting = self->best->setting;
    if (setting.points <= POINTS_CONTENDED || self->has_narrowed || plan_variations(self->best) & VARIATION(GC))
        return false;
    self->has_narrowed = true;
    setting.points = POINTS_CONTENDED;
    setting.is_late |= self->trial.has_started_threads && !plan_variations(self->best) && !setting.start.place;
    return search_bounded(self, setting, plan_preemptions(self->best));
}

/* A preemption in the user's own code is one that a reader can act on. */
static bool move_to_own_code(struct shrinker *self)
{
    struct setting setting = self->best->setting;
    bool is_in_library = false;
    BUFFER_EACH (const struct choice, choice, &self->best->choices)
        is_in_library |= choice_preempts(choice) && !choice->moment.is_own;
    if (!is_in_library || setting.points == POINTS_OWN || self->has_tried_own_points ||
        plan_variations(self->best) & (VARIATION(GC) | VARIATION(MEMORY)))
        return false;
    self->has_tried_own_points = true;
    setting.points = POINTS_OWN;
    return search_bounded(self, setting, plan_preemptions(self->best));
}

static bool is_large(const struct shrinker *self)
{
    return self->weight >> 30 > FEW_PREEMPTIONS || count_of(self->best) > FEW_CHOICES;
}

/* Most of a long plan's switches only keep one thread waiting. Tries a hold for all of them, first in the user's code.
 */
static bool hold_instead(struct shrinker *self)
{
    size_t tried = 0;
    for (int owns = 1; owns >= 0; owns--)
        for (size_t i = count_of(self->best); i-- > 0 && tried < HOLDS_TRIED;) {
            struct choice choice = {choice_at(self, i).moment, CHOICE_HOLD, 1};
            if (choice_at(self, i).kind != CHOICE_SWITCH || choice.moment.kind >= AT_MOUNT ||
                choice.moment.is_own != owns)
                continue;
            tried++;
            self->candidate.setting = self->best->setting;
            self->candidate.choices.length = 0;
            BUFFER_PUSH(&self->candidate.choices, struct choice, choice);
            if (try_candidate(self))
                return true;
        }
    return false;
}

/* Adds to the candidate a hold at its last wake, or at the one before, and so on. One that weighs the same will do. */
static bool add_latest_hold(struct shrinker *self)
{
    LOCAL_BUFFER(wakes);
    self->cost = self->trials = 0;
    ends_the_same(self, plan_player_noting_wakes(&self->candidate, &wakes));
    struct choice *hold = BUFFER_PUSH(&self->candidate.choices, struct choice, {.kind = CHOICE_HOLD, .argument = 1});
    for (size_t i = BUFFER_COUNT(&wakes, struct choice_point); i-- > 0 && self->trials < WAKES_TRIED;) {
        hold->moment = BUFFER_ITEMS(&wakes, struct choice_point)[i];
        if (ends_the_same(self, plan_player_of(&self->candidate)) && weight_of(&self->trial) <= self->weight)
            return adopt_trial(self);
    }
    return false;
}

/* Among many threads nearly any switch reshuffles what follows, so one that leads to the failure may have nothing to do
 * with it. The last wake at which a hold does as well is where the failure is decided. */
static void hold_as_late_as_can_be(struct shrinker *self)
{
    size_t count = count_of(self->best), start_count;
    struct choice last = count ? choice_at(self, count - 1) : (struct choice){.kind = CHOICE_DELAY};
    if (self->trial.threads <= FEW_THREADS || (last.kind != CHOICE_HOLD && last.kind != CHOICE_SWITCH) ||
        last.moment.is_own)
        return;
    const struct promising_start *starts = starts_all(&start_count);
    for (const struct promising_start *start = starts + start_count; start-- > starts;) {
        struct setting *setting = &self->candidate.setting;
        *setting = self->best->setting;
        setting->is_late = start->is_late;
        setting->start = start->start;
        setting->is_warm &= start->warmth != WARMTH_FAILS;
        self->candidate.choices.length = 0;
        if (add_latest_hold(self))
            return;
        if (start_equals(start->start, self->best->setting.start))
            break;
    }
    plan_copy(&self->candidate, self->best);
    self->candidate.choices.length -= sizeof(struct choice);
    if (count > 1)
        add_latest_hold(self);
}

static struct {
    const struct shrinker *shrinker;
    uint64_t cost, trials, stage_start;
} fresh;

static bool may_search_on(void)
{
    return fresh.cost + stage_cost() - fresh.stage_start < FRESH_EFFORT && fresh.trials < FRESH_TRIALS &&
           !(trial_rules.is_over && trial_rules.is_over());
}

static bool is_lighter(const struct trial *trial)
{
    fresh.cost += trial->cost;
    fresh.trials++;
    return rerun_ends_alike(&trial->verdict, fresh.shrinker->verdict) && weight_of(trial) < fresh.shrinker->weight;
}

/* From every start, so that a stretch of the run which does not matter is left out too. */
static bool search_afresh(struct shrinker *self, bool is_cold)
{
    struct hunt_search search = *self->search;
    search.may_go_on = may_search_on;
    search.is_wanted = is_lighter;
    search.is_cold |= is_cold;
    search.is_even = false;
    search.only_holds = true;
    fresh = (typeof(fresh)){self, .stage_start = stage_cost()};
    return search_run(&search, &self->trial) && adopt_trial(self);
}

static void descend(struct shrinker *self)
{
    while (lengthen_turns(self) || drop_alike(self, have_same_kind) || drop_alike(self, have_same_thread) ||
           (is_large(self) && drop_runs(self)) || drop_alike(self, have_same_site) || drop_runs(self) || soften(self) ||
           redirect(self) || narrow_points(self) || save_a_preemption(self) || cut_across(self) ||
           move_to_own_code(self) || (count_of(self->best) > 1 && hold_instead(self)) ||
           search_without(self, CHOICE_CARRIERS, VARIATION(CARRIERS)) ||
           search_without(self, CHOICE_POSTPONE, VARIATION(MOUNTING)))
        continue;
}

/* Mostly the same choices do. Otherwise the initialisers have moved them, or have started threads in another order. */
static bool cool(struct shrinker *self)
{
    bool (*is_over)(void) = trial_rules.is_over;
    uint64_t weight = self->weight;
    self->weight = UINT64_MAX;
    self->cost = self->trials = 0;
    plan_copy(&self->candidate, self->best);
    self->candidate.setting.is_warm = false;
    trial_rules.is_over = NULL;
    bool is_same = try_candidate(self);
    trial_rules.is_over = is_over;
    if (is_same && self->weight <= weight)
        return true;
    if (!is_same && !search_near_candidate(self, plan_preemptions(self->best)) && !search_afresh(self, true))
        return false;
    descend(self);
    return true;
}

enum shrinking shrink(struct plan *plan, const struct verdict *verdict, const struct hunt_search *search)
{
    struct shrinker self = {.best = plan, .verdict = verdict, .search = search};
    stage_invalidate_probes();
    plan_copy(&self.candidate, plan);
    self.weight = UINT64_MAX;
    try_candidate(&self);
    try_plain_boot(&self, search->boot_seed);
    while (lengthen_turns(&self) || drop_alike(&self, have_same_kind))
        continue;
    if (is_large(&self) && !hold_instead(&self) && search->plain_ticks > EFFORT / FRESH_TRIALS)
        search_afresh(&self, false);
    self.cost = self.trials = 0;
    descend(&self);
    if (is_large(&self) && search_afresh(&self, false))
        descend(&self);
    bool is_whole = !is_spent(&self);
    try_plain_boot(&self, search->boot_seed);
    hold_as_late_as_can_be(&self);
    bool is_cold = !plan->setting.is_warm || cool(&self);
    buffer_free(&self.candidate.choices);
    buffer_free(&self.trial.plan.choices);
    return !is_cold ? ONLY_WARM : is_whole || count_of(plan) <= 1 ? SHRUNK : SHRUNK_IN_PART;
}
