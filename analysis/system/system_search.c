/* A trial follows from the seed and its number alone (leads.h), and the failing one with the lowest number is the
 * find. So the result does not depend on how many processes search.
 *
 * Before the search a few trials show what the nodes load and link. They are booted again with that done, which takes
 * most of the cost out of a restart. */
#include "analysis/system/system_search.h"

#include "analysis/hunt/random.h"
#include "analysis/system/aiming.h"
#include "analysis/system/leads.h"
#include "analysis/system/pinning.h"
#include "analysis/system/system_shrink.h"
#include "base/waiting.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

enum { LEARNING_TRIALS = 6, EARLY_ONE_IN = 4, PLAIN_RUNS_OF_PATIENCE = 3, PLAIN_RUNS_OF_TICKS = 4 };

static const uint32_t MOST_ADDED_FAULTS = 3; /* to those of a lead */
static const int64_t PLAIN_PATIENCE_NANOS = 3600000000000, LEAST_PATIENCE_NANOS = 60000000000;
static const uint64_t PLAIN_MAX_TICKS = 20000000000, LEAST_MAX_TICKS = 2000000000;

/* In memory that all the processes share. */
struct shared_tally {
    atomic_uint_fast64_t first_failing, trials, unsupported, simulated_millis;
    atomic_uint_fast64_t faults[FAULT_KIND_COUNT];
    char reason[sizeof((struct verdict *)0)->message];
    struct trial_order failing[]; /* the first of each job */
};

struct aimed_director {
    struct fleet_director directing;
    struct aim aim;
    struct buffer repeated;      /* the faults of its lead that have not struck yet */
    struct sightings *sightings; /* or NULL */
};

static struct {
    struct system_hunt *hunt;
    struct shared_tally *tally;
    double start_seconds, warming_seconds;
    struct leads *leads;
    bool is_leader;
    uint64_t running; /* the number of this process's trial */
    double weight, weight_until_up;
    struct key_map known[2]; /* entries to link ahead: for the other nodes, and for the drivers */
    struct buffer prelinks[2];
} search;

static bool is_out_of_time(void)
{
    double seconds = waiting_seconds() - search.start_seconds;
    if (search.is_leader && search.hunt->show_progress)
        search.hunt->show_progress(seconds, search.tally->trials);
    return seconds - search.warming_seconds >= search.hunt->seconds || waiting_is_interrupted();
}

static bool is_trial_needless(void)
{
    return search.running > search.tally->first_failing || is_out_of_time();
}

/* What one server used, another will when it takes that one's role. */
static void learn(uint32_t node, struct span entries)
{
    static const char start[] = "-XX:Prelink=";
    bool group = search.hunt->system->nodes[node].is_driver;
    if (!search.prelinks[group].length)
        buffer_append(&search.prelinks[group], start, strlen(start));
    for (const uint8_t *at = entries.data, *end; (end = memchr(at, ';', entries.length - (size_t)(at - entries.data)));
         at = end + 1)
        if (!(*key_map_at(&search.known[group], XXH3_64bits(at, (size_t)(end - at))))++)
            buffer_append(&search.prelinks[group], at, (size_t)(end + 1 - at));
}

static void weigh(struct director *director, const struct system_run *run, const struct happening *happening)
{
    (void)director;
    if (happening->kind != HAPPENED_MOMENT)
        return;
    search.weight += aiming_weight(happening->moment);
    search.weight_until_up = run->has_come_up ? search.weight_until_up : search.weight;
}

static void pass_moment(struct director *director, const struct system_run *run, const struct happening *happening)
{
    struct aimed_director *aimed = (struct aimed_director *)director;
    if (happening->kind != HAPPENED_MOMENT || (!run->has_come_up && director->plan.is_late))
        return;
    aiming_pass(&aimed->aim, happening->moment);
    if (aimed->sightings)
        sightings_pass(aimed->sightings, happening->moment, run->now,
                       (uint32_t)BUFFER_COUNT(&director->plan.faults, struct system_fault));
}

static bool strike_as_aimed(struct director *director, const struct system_run *run, const struct node_moment *moment,
                            struct system_fault *fault)
{
    struct aimed_director *aimed = (struct aimed_director *)director;
    if (!aiming_follow(&aimed->repeated, run, moment, fault))
        return aiming_strike(&aimed->aim, run, moment, fault);
    aiming_retime(&aimed->aim, run, fault);
    return true;
}

/* What a trial may do, and what is wanted of it besides its outcome. */
struct trial_terms {
    unsigned kinds;
    uint32_t most_faults;
    const struct lead *lead;
    struct sightings *sightings;
    bool learns;
};

/* The caller frees the run and the plan's faults. */
static struct fault_plan run_trial(struct fleet *fleet, uint64_t seed, struct trial_terms terms, struct system_run *run)
{
    struct aimed_director aimed = {fleet_director(fleet), .sightings = terms.sightings};
    struct director *director = &aimed.directing.director;
    const struct lead *lead = terms.lead;
    director->plan.is_late = lead ? lead->is_late : fleet->has_snapshot && random_below(&seed, EARLY_ONE_IN);
    director->plan.seed = lead ? lead->seed : random_below(&seed, UINT64_MAX) | 1;
    director->learn = terms.learns ? learn : NULL;
    if (terms.kinds) {
        uint32_t most = lead ? MIN(terms.most_faults - lead->sighting.faults, MOST_ADDED_FAULTS) : terms.most_faults;
        aimed.aim = aiming_begin(seed, terms.kinds, most,
                                 search.weight - (director->plan.is_late ? search.weight_until_up : 0));
        director->hear = pass_moment;
        director->strike = strike_as_aimed;
    }
    if (lead) {
        buffer_append(&aimed.repeated, lead->faults, lead->sighting.faults * sizeof *lead->faults);
        aiming_close_in(&aimed.aim, &lead->sighting, terms.kinds);
    }
    fleet_run(&aimed.directing, run);
    buffer_free(&aimed.repeated);
    return director->plan;
}

static struct fault_plan run_ordered(struct fleet *fleet, const struct trial_order *order, struct sightings *sightings,
                                     struct system_run *run)
{
    const struct system *system = search.hunt->system;
    return run_trial(fleet, order->seed,
                     (struct trial_terms){system->faults, system->most_faults, order->has_lead ? &order->lead : NULL,
                                          .sightings = sightings},
                     run);
}

static void count_trial(const struct system_run *run, const struct fault_plan *plan, int64_t start_nanos)
{
    struct shared_tally *tally = search.tally;
    tally->trials++;
    tally->simulated_millis += (uint64_t)(run->now - start_nanos) / 1000000;
    BUFFER_EACH (const struct system_fault, fault, &plan->faults)
        tally->faults[fault->kind]++;
    if (run->verdict.kind == VERDICT_UNSUPPORTED && !tally->unsupported++)
        memcpy(tally->reason, run->verdict.message, sizeof tally->reason);
}

static void note_failure(uint32_t job, const struct trial_order *order)
{
    struct shared_tally *tally = search.tally;
    tally->failing[job] = *order;
    uint_fast64_t first = tally->first_failing;
    while (order->number < first && !atomic_compare_exchange_weak(&tally->first_failing, &first, order->number))
        continue;
}

static void work(struct fleet *fleet, uint32_t job)
{
    fleet->is_over = is_trial_needless;
    for (;;) {
        struct trial_order order = leads_take(search.leads);
        if ((search.running = order.number) >= search.hunt->trials || is_trial_needless()) {
            leads_hand_in(search.leads, &order, NULL, NULL);
            break;
        }
        struct system_run run;
        struct sightings sightings = {0};
        struct fault_plan plan = run_ordered(fleet, &order, &sightings, &run);
        if (run.verdict.kind != VERDICT_CUT_SHORT)
            count_trial(&run, &plan, plan.is_late ? fleet->snapshot.now : 0);
        if (verdict_is_failure(&run.verdict))
            note_failure(job, &order);
        leads_hand_in(search.leads, &order, run.verdict.kind == VERDICT_PASSED ? &plan : NULL, &sightings);
        sightings_free(&sightings);
        buffer_free(&plan.faults);
        system_run_free(&run);
    }
    fleet->is_over = waiting_is_interrupted;
}

static bool work_together(struct problem *problem)
{
    struct system_hunt *hunt = search.hunt;
    LOCAL_BUFFER(workers);
    bool is_whole = true;
    for (uint32_t job = 1; is_whole && job < hunt->jobs; job++) {
        struct fleet copy;
        pid_t worker = fleet_copy(&copy, &hunt->fleet) ? store_fork(hunt->store, problem) : -1;
        if (worker == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            search.is_leader = false;
            pinning_take(job);
            work(&copy, job);
            _exit(0);
        }
        is_whole =
            worker > 0 || problem_set(problem, "cannot start another process: %s; give fewer --jobs", strerror(errno));
        fleet_free(&copy);
        if (is_whole)
            BUFFER_PUSH(&workers, pid_t, worker);
    }
    if (is_whole)
        work(&hunt->fleet, 0);
    else
        search.tally->first_failing = 0;
    BUFFER_EACH (const pid_t, worker, &workers)
        TEMP_FAILURE_RETRY(waitpid(*worker, NULL, 0));
    return is_whole;
}

static void note_find(const struct system_run *run, const struct fault_plan *plan)
{
    search.hunt->is_found = true;
    search.hunt->verdict = run->verdict;
    search.hunt->culprit = run->culprit;
    fault_plan_copy(&search.hunt->plan, plan);
}

/* Sets the limits of the trials from it, unless it fails. */
static bool run_plainly(bool learns, struct problem *problem)
{
    struct system_hunt *hunt = search.hunt;
    const struct system *system = hunt->system;
    struct fleet *fleet = &hunt->fleet;
    fleet->patience_nanos = system->patience_nanos ?: PLAIN_PATIENCE_NANOS;
    fleet->max_ticks = system->max_ticks ?: PLAIN_MAX_TICKS;
    struct fleet_director directing = fleet_director(fleet);
    directing.director.hear = weigh;
    directing.director.learn = learns ? learn : NULL;
    search.weight = search.weight_until_up = 0;
    struct system_run run;
    fleet_run(&directing, &run);
    bool has_run = true;
    if (run.verdict.kind == VERDICT_UNSUPPORTED) {
        has_run = problem_set(problem, "%s cannot be hunted: it needs %s", system->nodes[run.culprit].name,
                              run.verdict.message);
    } else if (run.verdict.kind == VERDICT_CUT_SHORT) {
        has_run = problem_set(problem, "the hunt was interrupted before the system had run once");
    } else if (verdict_is_failure(&run.verdict)) {
        note_find(&run, &directing.director.plan);
        hunt->fails_plainly = true;
    } else {
        fleet->patience_nanos = system->patience_nanos ?: LEAST_PATIENCE_NANOS + PLAIN_RUNS_OF_PATIENCE * run.now;
        fleet->max_ticks =
            system->max_ticks ?: LEAST_MAX_TICKS + PLAIN_RUNS_OF_TICKS * (1UL + system->most_faults) * run.ticks;
    }
    system_run_free(&run);
    return has_run;
}

static bool warm_up(struct problem *problem)
{
    struct system_hunt *hunt = search.hunt;
    const struct system *system = hunt->system;
    for (uint64_t i = 0; i < LEARNING_TRIALS; i++) {
        struct system_run run;
        struct fault_plan plan =
            run_trial(&hunt->fleet, origin_mix(2, i),
                      (struct trial_terms){system->faults, system->most_faults, .learns = true}, &run);
        buffer_free(&plan.faults);
        system_run_free(&run);
    }
    fleet_free(&hunt->fleet);
    for (size_t group = 0; group < 2; group++)
        if (search.prelinks[group].length)
            buffer_append(&search.prelinks[group], "", 1);
    for (uint32_t i = 0; i < system->count; i++)
        hunt->fleet.prelinks[i] = (const char *)search.prelinks[system->nodes[i].is_driver].data;
    return fleet_boot(&hunt->fleet, problem) && run_plainly(false, problem);
}

static struct fault_plan try_fewer(uint64_t number, unsigned kinds, uint32_t most_faults, struct system_run *run)
{
    return run_trial(&search.hunt->fleet, origin_mix(3, number),
                     (struct trial_terms){kinds, .most_faults = most_faults}, run);
}

static bool repeat_and_shrink(uint64_t number, struct problem *problem)
{
    struct system_run run;
    const struct trial_order *order = search.tally->failing;
    while (order->number != number)
        order++;
    struct fault_plan plan = run_ordered(&search.hunt->fleet, order, NULL, &run);
    if (verdict_is_failure(&run.verdict))
        note_find(&run, &plan);
    bool is_repeated = search.hunt->is_found || run.verdict.kind == VERDICT_CUT_SHORT;
    buffer_free(&plan.faults);
    system_run_free(&run);
    if (search.hunt->is_found)
        system_shrink(search.hunt, try_fewer);
    return is_repeated || problem_set(problem, "a trial failed, but not when it was run again; did a file that the "
                                               "system reads change during the hunt?");
}

static void follow_earlier_find(void)
{
    struct system_hunt *hunt = search.hunt;
    struct fleet_director directing = fleet_director(&hunt->fleet);
    struct fault_plan *struck = &directing.director.plan;
    struct system_run run;
    fleet_follow(&directing, hunt->rerun, &run);
    hunt->has_rerun = run.verdict.kind != VERDICT_CUT_SHORT;
    hunt->has_rerun_failed = verdict_is_failure(&run.verdict);
    hunt->rerun_strikes = BUFFER_COUNT(&struck->faults, struct system_fault);
    count_trial(&run, struck, 0);
    if (hunt->has_rerun_failed)
        note_find(&run, struck);
    buffer_free(&struck->faults);
    system_run_free(&run);
}

bool system_search(struct system_hunt *hunt, struct problem *problem)
{
    struct shared_tally *tally = mmap(NULL, sizeof *tally + hunt->jobs * sizeof *tally->failing, PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    search = (typeof(search)){hunt, problem_require_memory(tally == MAP_FAILED ? NULL : tally), waiting_seconds(),
                              .is_leader = true};
    tally->first_failing = UINT64_MAX;
    for (uint32_t job = 0; job < hunt->jobs; job++)
        tally->failing[job].number = UINT64_MAX;
    pinning_take(0);
    hunt->fleet = (struct fleet){hunt->system, hunt->store, .is_over = waiting_is_interrupted};
    if (!fleet_boot(&hunt->fleet, problem) || !run_plainly(true, problem) || (!hunt->is_found && !warm_up(problem)))
        return false;
    if (!hunt->is_found && hunt->rerun)
        follow_earlier_find();
    if (!hunt->is_found) {
        fleet_take_snapshot(&hunt->fleet);
        search.warming_seconds = waiting_seconds() - search.start_seconds;
        search.leads = leads_create(hunt->seed, hunt->system->most_faults);
        bool has_worked = work_together(problem);
        leads_free(search.leads);
        if (!has_worked)
            return false;
    }
    if (!hunt->is_found && !tally->trials && !waiting_is_interrupted())
        return problem_set(problem, "no trial came to its end in %.3g s, so nothing was tested; give a longer --time",
                           hunt->seconds);
    hunt->spent_seconds = waiting_seconds() - search.start_seconds;
    hunt->counts = (struct system_counts){tally->trials, tally->unsupported,
                                          .simulated_seconds = (double)tally->simulated_millis / 1000};
    for (size_t kind = 0; kind < FAULT_KIND_COUNT; kind++)
        hunt->counts.faults[kind] = tally->faults[kind];
    memcpy(hunt->unsupported, tally->reason, sizeof hunt->unsupported);
    return tally->first_failing == UINT64_MAX || repeat_and_shrink(tally->first_failing, problem);
}
