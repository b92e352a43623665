/* The search for a wanted trial: random trials, in rounds of several kinds.
 *
 * A kind says at which points a trial may switch, and what else may vary; with a start (starts.h) it makes an *arm*. No
 * arm finds every bug, so each has a share of the work, and the one furthest behind its share has the next round. The
 * first kind runs under the race detector, and so learns the contended points that others use. Setting the stage for
 * another arm is dear, so rounds grow: an arm's trials double with each of its rounds, within a budget that follows the
 * work done so far. strategy.c or feedback.c draws each trial's schedule.
 *
 * Invariants:
 * - Work is counted in ticks, not in time, and every draw follows from the seed. So a seed repeats a search.
 * - What a trial learnt is kept only after it has proved unwanted, so a plan that is found still has the points that
 *   it was made with.
 * - The search is not exhaustive: finding nothing proves nothing. */
#include "analysis/hunt/search.h"

#include "analysis/hunt/feedback.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/stage.h"
#include "analysis/hunt/starts.h"
#include "analysis/hunt/strategy.h"
#include "analysis/hunt/warm_start.h"
#include "analysis/origin.h"

#include <sys/param.h>

/* In ticks that take as long. */
enum {
    LEARNING_FACTOR = 5,
    WEAK_MEMORY_FACTOR = 12,
    SHORTEST_ROUND = 10000000,
    ROUNDS_TO_DOUBLE = 16,
    SELECTIONS_PER_START = 3,
    LEAST_WARMED_TICKS = 2000000,
    /* Where setting the stage is dear, an arm's first round has a trial for so much of that. */
    /* Where selecting the probes costs more than this, the first round is long enough to pay for it. */
    COSTLY_SELECTING = SHORTEST_ROUND * 3 / 2,
    SELECTING_PER_TRIAL = 1000000,
    /* Where there are phases, a random walk mostly strays among the libraries' points. */
    FEEDBACK_FAVOUR = 4,
};

enum { FIRST_ROUND_TRIALS = 8, LONGEST_DOUBLING = 20, EVEN_DOUBLING = 2, FAVOUR = 30 };

#define SCHEDULING \
    (VARIATION(NOTIFY) | VARIATION(SPURIOUS) | VARIATION(TIMEOUTS) | VARIATION(MOUNTING) | VARIATION(CARRIERS))
/* These cost nothing where the program gives no occasion, so every kind has them. */
#define ANSWERS (VARIATION(SHORT_IO) | VARIATION(DIRECTORY_ORDER) | VARIATION(PORTS))

/* Pools and parallel streams change their ways at the small numbers. */
static const uint32_t processor_counts[] = {4, 1, 2, 3, 8, 16, 64};

static const struct round_kind {
    unsigned share_with_threads, share_alone;
    enum point_set points;
    unsigned variations;
    unsigned needs;                                     /* one of these, if any, must be on */
    bool is_late, learns, boots, has_feedback, is_warm; /* the last for an early one; a late one is if it can be */
} kinds[] = {
    {10, 0, POINTS_SYNCHRONISATION, SCHEDULING, .is_late = true, .learns = true},
    {32, 0, POINTS_CONTENDED, SCHEDULING, .is_late = true},
    {12, 0, POINTS_OWN, .is_late = true, .has_feedback = true},
    {10, 0, POINTS_CONTENDED, .is_late = true, .has_feedback = true},
    /* For races that other synchronisation happened to order in every trial that learnt. */
    {8, 0, POINTS_VARIABLES, SCHEDULING, .is_late = true},
    {8, 0, POINTS_SYNCHRONISATION, SCHEDULING, .is_late = true},
    {5, 30, POINTS_CONTENDED, SCHEDULING | VALUE_VARIATIONS, .is_warm = true},
    {10, 40, POINTS_PROGRAM, VARIATION(GC) | VARIATION(LIVENESS), .needs = VARIATION(GC), .is_warm = true},
    /* For what the libraries' initialisers make of hashes and clocks. */
    {4, 10, POINTS_CONTENDED, SCHEDULING | VALUE_VARIATIONS, .is_late = false},
    {5, 16, POINTS_CONTENDED, SCHEDULING, .needs = VARIATION(SET_ORDER), .boots = true},
    {4, 8, POINTS_SYNCHRONISATION, SCHEDULING, .needs = VARIATION(PROCESSORS), .boots = true},
    {7, 0, POINTS_CONTENDED, SCHEDULING | VARIATION(MEMORY), .needs = VARIATION(MEMORY), .is_late = true},
    {5, 0, POINTS_VARIABLES, SCHEDULING | VARIATION(MEMORY), .needs = VARIATION(MEMORY), .is_late = true},
};

struct arm {
    const struct round_kind *kind;
    struct promising_start *start; /* NULL unless the kind is late */
    double share;
    uint64_t cost, rounds, trials;
    struct trial_history experience;
    struct feedback feedback;
};

struct progress {
    const struct hunt_search *search;
    uint64_t trials, cost, next_processors;
    struct buffer arms;
    struct promising_start early;
};

enum round_outcome { ROUND_DONE, ROUND_FOUND, ROUND_STOPPED };

static uint64_t share_of(const struct hunt_search *search, const struct round_kind *kind)
{
    bool is_on = !kind->needs || kind->needs & trial_rules.variations;
    uint64_t factor = kind->variations & search->favoured ? FAVOUR : 1;
    return !is_on ? 0 : factor * (search->has_threads ? kind->share_with_threads : kind->share_alone);
}

static void add_arms(struct progress *progress, const struct round_kind *kind)
{
    size_t count;
    struct promising_start *starts = starts_all(&count);
    double share = (double)share_of(progress->search, kind), weights = 0;
    if (share == 0 || (progress->search->only_holds && !kind->has_feedback))
        return;
    if (!kind->is_late) {
        BUFFER_PUSH(&progress->arms, struct arm, {kind, .share = share});
        return;
    }
    share *= kind->has_feedback && starts[count - 1].start.place ? FEEDBACK_FAVOUR : 1;
    for (size_t i = 0; i < count; i++)
        weights += starts[i].weight;
    for (size_t i = 0; i < count; i++)
        BUFFER_PUSH(&progress->arms, struct arm, {kind, &starts[i], .share = share * starts[i].weight / weights});
}

/* What a round would cost at least, so that the cheap arms go first and the stage is not set anew for each round. */
static uint64_t debt_of(const struct progress *progress, const struct arm *arm)
{
    uint64_t plain_ticks = progress->search->plain_ticks;
    bool is_far = arm->start && arm->start->warmth == WARMTH_UNTRIED && !progress->search->is_cold;
    uint64_t debt =
        arm->start ? arm->start->ticks + (is_far ? SELECTIONS_PER_START * stage_selecting_cost() : 0) : 2 * plain_ticks;
    return arm->kind->boots ? 2 * debt + SHORTEST_ROUND / 4 + 2 * stage_gate_ticks() : debt;
}

/* The one that is furthest behind its share. */
static struct arm *next_arm(const struct progress *progress)
{
    struct arm *best = NULL;
    double least = 0;
    BUFFER_EACH (struct arm, arm, &progress->arms) {
        double had =
            progress->search->is_even ? (double)arm->rounds : (double)(arm->cost + debt_of(progress, arm)) / arm->share;
        /* Other arms need what it learns. */
        if (arm->kind->learns && !progress->cost)
            had /= UINT32_MAX;
        if (!best || had < least) {
            least = had;
            best = arm;
        }
    }
    return best;
}

static uint64_t next_seed(struct progress *progress)
{
    return origin_mix(origin_mix(progress->search->seed, ++progress->trials), 0);
}

static uint32_t next_processor_count(struct progress *progress)
{
    uint32_t count;
    do
        count = processor_counts[progress->next_processors++ % COUNT_OF(processor_counts)];
    while (count == stage_processors());
    return count;
}

/* Whether the plain trial passes from a warm start. That also shows what to compile. */
static bool may_be_warm(struct promising_start *start, struct setting setting)
{
    if (start->warmth == WARMTH_UNTRIED) {
        struct trial trial = {.plan.setting = setting};
        trial.plan.setting.is_warm = true;
        trial.plan.setting.has_weak_memory = false;
        trial.plan.setting.points = POINTS_NONE;
        bool has_started = stage_set(trial.plan.setting, false, &(struct problem){""});
        if (has_started)
            trial_run(&trial);
        start->warmth = has_started && trial.verdict.kind == VERDICT_PASSED ? WARMTH_PASSES : WARMTH_FAILS;
        if (start->warmth == WARMTH_PASSES)
            warm_start_note_heat(setting);
        buffer_free(&trial.plan.choices);
    }
    return start->warmth == WARMTH_PASSES;
}

static struct setting setting_of(struct progress *progress, const struct arm *arm)
{
    const struct round_kind *kind = arm->kind;
    const struct hunt_search *search = progress->search;
    struct setting setting = {search->boot_seed, .points = kind->points, .patience = search->patience};
    if (kind->needs == VARIATION(SET_ORDER))
        setting.boot_seed = (uint32_t)next_seed(progress);
    setting.has_weak_memory = kind->needs == VARIATION(MEMORY);
    if (kind->needs == VARIATION(PROCESSORS))
        setting.processors = next_processor_count(progress);
    if (arm->start) {
        setting.is_late = arm->start->is_late;
        setting.start = arm->start->start;
    }
    /* A short run has little to gain. */
    if (!search->is_cold && (arm->start || (kind->is_warm && search->plain_ticks > LEAST_WARMED_TICKS)))
        setting.is_warm = may_be_warm(arm->start ?: &progress->early, setting);
    return setting;
}

/* Under another boot seed the program may end before the start; an early trial will show why. */
static bool set_stage(struct progress *progress, struct setting *setting, bool learns)
{
    struct problem ignored;
    if (stage_set(*setting, learns, &ignored))
        return true;
    setting->is_late = setting->is_warm = false;
    setting->start = (struct start){0};
    if (stage_set(*setting, learns, &ignored))
        return true;
    setting->boot_seed = progress->search->boot_seed;
    setting->processors = 0;
    return false;
}

static void run_trial(struct progress *progress, struct arm *arm, struct trial *trial)
{
    const struct round_kind *kind = arm->kind;
    trial->plan.setting.has_long_turns =
        progress->search->has_long_runners && (kind->has_feedback || next_seed(progress) % 2);
    trial->decider = kind->has_feedback
                         ? feedback_draw(next_seed(progress), &arm->feedback)
                         : strategy_draw(next_seed(progress), (kind->variations | ANSWERS) & trial_rules.variations,
                                         &arm->experience);
    trial->learns = kind->learns;
    trial_run(trial);
    if (kind->has_feedback)
        feedback_finish();
    else
        strategy_finish(trial);
}

static void keep_lessons(const struct progress *progress, struct arm *arm, const struct trial *trial)
{
    if (trial->learns)
        points_keep_lessons();
    if (!trial->plan.setting.is_warm || !progress->search->learns_warmth)
        return;
    if (warm_start_has_news())
        warm_start_take_stock();
    /* The compiler counts only in these, and looking at its counts takes longer than most trials. */
    arm->trials++;
    if (trial->learns && !(arm->trials & (arm->trials - 1)))
        warm_start_note_heat(trial->plan.setting);
}

static enum round_outcome run_round(struct progress *progress, struct arm *arm, struct trial *trial)
{
    const struct round_kind *kind = arm->kind;
    uint64_t doublings = progress->search->is_even ? EVEN_DOUBLING : LONGEST_DOUBLING;
    uint64_t selecting = progress->search->is_even || kind->learns ? 0 : stage_selecting_cost();
    uint64_t first_trials = selecting > COSTLY_SELECTING ? selecting / SELECTING_PER_TRIAL : FIRST_ROUND_TRIALS;
    uint64_t most_trials = kind->needs == VARIATION(SET_ORDER) ? 2 : first_trials << MIN(arm->rounds, doublings);
    uint64_t budget = MAX(MAX(SHORTEST_ROUND, selecting), progress->cost / ROUNDS_TO_DOUBLE), spent = 0;
    uint64_t stage_before = stage_cost();
    arm->rounds++;
    if (progress->search->learns_warmth)
        stage_review_warmth();
    trial->plan.setting = setting_of(progress, arm);
    for (uint64_t count = 0; count < most_trials && spent < budget; count++) {
        if (!progress->search->may_go_on())
            return ROUND_STOPPED;
        bool is_set = set_stage(progress, &trial->plan.setting, kind->learns);
        uint64_t cost = stage_cost() - stage_before;
        stage_before += cost;
        arm->cost += cost;
        progress->cost += cost;
        if (!is_set)
            continue;
        run_trial(progress, arm, trial);
        if (progress->search->is_wanted(trial))
            return ROUND_FOUND;
        keep_lessons(progress, arm, trial);
        uint64_t factor = kind->learns ? LEARNING_FACTOR : trial->plan.setting.has_weak_memory ? WEAK_MEMORY_FACTOR : 0;
        cost = trial->cost + factor * trial->ticks;
        spent += cost;
        arm->cost += cost;
        progress->cost += cost;
    }
    return ROUND_DONE;
}

bool search_run(const struct hunt_search *search, struct trial *trial)
{
    struct progress progress = {.search = search, .next_processors = search->job};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        add_arms(&progress, &kinds[i]);
    enum round_outcome outcome = progress.arms.length ? ROUND_DONE : ROUND_STOPPED;
    while (outcome == ROUND_DONE)
        outcome = run_round(&progress, next_arm(&progress), trial);
    BUFFER_EACH (struct arm, arm, &progress.arms) {
        experience_free(&arm->experience);
        feedback_free(&arm->feedback);
    }
    buffer_free(&progress.arms);
    trial->learns = false;
    return outcome == ROUND_FOUND;
}
