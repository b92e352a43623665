/* The search for a wanted trial: random trials, in rounds of several kinds.
 *
 * A kind says where a trial starts, at which points it may switch, and what else may vary. No kind finds every bug,
 * so each has a share of the work, and the one furthest behind its share has the next round. The first kind runs
 * under the race detector, and so learns the contended points that others use. Setting the stage for another kind is
 * dear, so rounds grow: a kind's trials double with each of its rounds, within a budget that follows the work done
 * so far. strategy.c draws each trial's schedule.
 *
 * Invariants:
 * - Work is counted in ticks, not in time, and every draw follows from the seed. So a seed repeats a search.
 * - What a trial learnt is kept only after it has proved unwanted, so a plan that is found still has the points that
 *   it was made with.
 * - The search is not exhaustive: finding nothing proves nothing. */
#include "analysis/hunt/search.h"

#include "analysis/hunt/points.h"
#include "analysis/hunt/stage.h"
#include "analysis/hunt/strategy.h"
#include "analysis/origin.h"

#include <sys/param.h>

/* In ticks that take as long. */
enum {
    LEARNING_FACTOR = 5,
    SHORTEST_ROUND = 10000000,
    ROUNDS_TO_DOUBLE = 16,
};

enum { FIRST_ROUND_TRIALS = 8, LONGEST_DOUBLING = 20, EVEN_DOUBLING = 2, MEMORY_FAVOUR = 30 };

#define SCHEDULING \
    (VARIATION(NOTIFY) | VARIATION(SPURIOUS) | VARIATION(TIMEOUTS) | VARIATION(MOUNTING) | VARIATION(CARRIERS))
#define VALUES (VARIATION(HASHES) | VARIATION(CLOCK) | VARIATION(DATE))
/* These cost nothing where the program gives no occasion, so every kind has them. */
#define ANSWERS (VARIATION(SHORT_IO) | VARIATION(DIRECTORY_ORDER) | VARIATION(PORTS))

/* Pools and parallel streams change their ways at the small numbers. */
static const uint32_t processor_counts[] = {4, 1, 2, 3, 8, 16, 64};

static const struct round_kind {
    unsigned share_with_threads, share_alone;
    enum point_set points;
    unsigned variations;
    unsigned needs; /* one of these, if any, must be on */
    bool is_late, learns, boots;
} kinds[] = {
    {10, 0, POINTS_SYNCHRONISATION, SCHEDULING, .is_late = true, .learns = true},
    {45, 0, POINTS_CONTENDED, SCHEDULING, .is_late = true},
    /* For races that other synchronisation happened to order in every trial that learnt. */
    {10, 0, POINTS_VARIABLES, SCHEDULING, .is_late = true},
    {10, 0, POINTS_SYNCHRONISATION, SCHEDULING, .is_late = true},
    {9, 40, POINTS_CONTENDED, SCHEDULING | VALUES, .is_late = false},
    {10, 40, POINTS_PROGRAM, VARIATION(GC) | VARIATION(LIVENESS), .needs = VARIATION(GC)},
    {5, 16, POINTS_CONTENDED, SCHEDULING, .needs = VARIATION(SET_ORDER), .boots = true},
    {4, 8, POINTS_SYNCHRONISATION, SCHEDULING, .needs = VARIATION(PROCESSORS), .boots = true},
    {7, 0, POINTS_CONTENDED, SCHEDULING | VARIATION(MEMORY), .needs = VARIATION(MEMORY), .is_late = true},
    {5, 0, POINTS_VARIABLES, SCHEDULING | VARIATION(MEMORY), .needs = VARIATION(MEMORY), .is_late = true},
};

struct progress {
    const struct hunt_search *search;
    uint64_t trials, cost, boot_seed, next_processors;
    struct account {
        uint64_t cost, rounds;
        struct trial_history experience;
    } accounts[COUNT_OF(kinds)];
};

enum round_outcome { ROUND_DONE, ROUND_FOUND, ROUND_STOPPED };

static uint64_t share_of(const struct hunt_search *search, const struct round_kind *kind)
{
    bool is_on = !kind->needs || kind->needs & trial_rules.variations;
    uint64_t factor = search->favours_memory && kind->needs == VARIATION(MEMORY) ? MEMORY_FAVOUR : 1;
    return !is_on ? 0 : search->has_threads ? factor * kind->share_with_threads : kind->share_alone;
}

/* The kind that is furthest behind its share. */
static size_t next_kind(const struct progress *progress)
{
    size_t best = 0;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t share = share_of(progress->search, &kinds[i]);
        /* Booting is dear, so it begins in debt. */
        uint64_t cost = progress->accounts[i].cost + (kinds[i].boots ? SHORTEST_ROUND / 4 + 2 * stage_gate_ticks() : 0);
        uint64_t had = progress->search->is_even ? progress->accounts[i].rounds : share ? cost / share : 0;
        if (share && had < least) {
            least = had;
            best = i;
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

static enum round_outcome run_round(struct progress *progress, const struct round_kind *kind, struct account *account,
                                    struct trial *trial)
{
    bool reorders = kind->needs == VARIATION(SET_ORDER);
    if (reorders)
        progress->boot_seed = (uint32_t)next_seed(progress);
    uint64_t doublings = progress->search->is_even ? EVEN_DOUBLING : LONGEST_DOUBLING;
    uint64_t most_trials = reorders ? 2 : (uint64_t)FIRST_ROUND_TRIALS << MIN(account->rounds, doublings);
    uint64_t budget = MAX(SHORTEST_ROUND, progress->cost / ROUNDS_TO_DOUBLE), spent = 0;
    account->rounds++;
    trial->plan.setting =
        (struct setting){progress->boot_seed, kind->is_late, kind->points, .patience = progress->search->patience};
    trial->plan.setting.has_weak_memory = kind->needs == VARIATION(MEMORY);
    if (kind->needs == VARIATION(PROCESSORS))
        trial->plan.setting.processors = next_processor_count(progress);
    for (uint64_t count = 0; count < most_trials && spent < budget; count++) {
        if (!progress->search->may_go_on())
            return ROUND_STOPPED;
        uint64_t stage_before = stage_cost();
        struct problem ignored;
        /* Under another boot seed the program may end before its first thread; an early trial will show why. */
        if (!stage_set(trial->plan.setting, kind->learns, &ignored)) {
            trial->plan.setting.is_late = false;
            if (!stage_set(trial->plan.setting, kind->learns, &ignored)) {
                trial->plan.setting.boot_seed = progress->boot_seed = progress->search->boot_seed;
                trial->plan.setting.processors = 0;
                continue;
            }
        }
        trial->plan.setting.has_long_turns = progress->search->has_long_runners && next_seed(progress) % 2;
        trial->decider = strategy_draw(next_seed(progress), (kind->variations | ANSWERS) & trial_rules.variations,
                                       &account->experience);
        trial->learns = kind->learns;
        trial_run(trial);
        strategy_finish(trial);
        if (progress->search->is_wanted(trial))
            return ROUND_FOUND;
        if (kind->learns)
            points_keep_lessons();
        uint64_t cost =
            trial->cost + (kind->learns || kind->needs == VARIATION(MEMORY) ? LEARNING_FACTOR * trial->ticks : 0);
        spent += cost;
        cost += stage_cost() - stage_before;
        account->cost += cost;
        progress->cost += cost;
    }
    return ROUND_DONE;
}

bool search_run(const struct hunt_search *search, struct trial *trial)
{
    struct progress progress = {.search = search, .boot_seed = search->boot_seed, .next_processors = search->job};
    enum round_outcome outcome = ROUND_DONE;
    while (outcome == ROUND_DONE) {
        size_t kind = next_kind(&progress);
        outcome = run_round(&progress, &kinds[kind], &progress.accounts[kind], trial);
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        experience_free(&progress.accounts[i].experience);
    trial->learns = false;
    return outcome == ROUND_FOUND;
}
