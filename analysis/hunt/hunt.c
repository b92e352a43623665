/* The phases of a hunt. */
#include "analysis/hunt/hunt.h"

#include "analysis/hunt/cause.h"
#include "analysis/hunt/dependence.h"
#include "analysis/hunt/finding.h"
#include "analysis/hunt/junit.h"
#include "analysis/hunt/plan_player.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/search.h"
#include "analysis/hunt/shrink.h"
#include "analysis/hunt/starts.h"
#include "analysis/hunt/stored_plan.h"
#include "analysis/hunt/story.h"
#include "analysis/hunt/strategy.h"
#include "analysis/hunt/trial_output.h"
#include "analysis/hunt/uncaught.h"
#include "analysis/hunt/warm_start.h"
#include "analysis/hunt/warmup.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/host_clock.h"
#include "vm/launch/options.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SCOUTS = 6,
    BRIEF_SCOUTS = 2,
    SCOUTING_TICKS = 20000000,
    MOST_STUDIED_TICKS = 100000000,
    PLAIN_RUN_TICKS = 2000000000,
    /* Without --max-ticks, a trial hangs if it takes so many times the plain run, and at least so many ticks. */
    HANG_FACTOR = 10,
    LEAST_HANG_TICKS = 50000000,
    /* That is only a suspicion, until it has gone on for so many times as long, and at least LEAST_CONFIRMING_TICKS. */
    CONFIRMING_FACTOR = 10,
    /* While a hang is shrunk, this much passes for one. */
    SHRINKING_HANG_FACTOR = 5,
    LEAST_SHRINKING_HANG_TICKS = 2000000,
    /* How hard a run that passes is looked for, when the plain one fails. */
    LEAST_TRIALS_TO_PASS = 20,
    TRIALS_TO_PASS = 1000,
    COST_TO_PASS = 300000000,
    /* See struct setting. A failure must recur with the next, and after the last comes none. */
    LEAST_PATIENCE = 1,
    MORE_PATIENCE = 16,
    MOST_PATIENCE = 256,
    HURRIED_TICKS_PER_PATIENCE = 100000000,
    LONG_RUN_TICKS = 10000000,
};

static const double PROGRESS_SECONDS = 0.2;
static const uint64_t LEAST_CONFIRMING_TICKS = 5000000000;
static const double FIRST_RUN_SECONDS = 5;
/* Shrinking and explaining may go on for half as long again as --time, and at least so long. */
static const double LEAST_OVERTIME_SECONDS = 10;
/* And so much CPU time beyond `cpu_seconds`, since other hunts are waiting. */
static const double SHARE_OVERTIME_SECONDS = 3;

static struct {
    const struct hunt_options *options;
    bool is_leader, was_plain_run_hurried;
    bool is_cold;     /* since a warm start has misled it, or each trial counts */
    bool has_studied; /* a recording then probes every access, for its story */
    double shown_seconds, start_cpu_seconds, cpu_deadline;
    uint64_t plain_ticks, cost_to_pass;
    struct hunt_search search; /* the latest */
    struct trial trial;
} hunt;

static struct setting plain_setting(uint32_t patience)
{
    return (struct setting){hunt.options->stage.launch.boot_seed, false, POINTS_SYNCHRONISATION, .patience = patience};
}

static uint32_t next_patience(uint32_t patience)
{
    return patience < MOST_PATIENCE ? patience * MORE_PATIENCE : 0;
}

static void show_progress(void)
{
    if (hunt.is_leader && hunt.options->show_progress &&
        shared_counts_seconds() > hunt.shown_seconds + PROGRESS_SECONDS) {
        struct hunt_counts counts = shared_counts_read();
        hunt.options->show_progress(hunt.shown_seconds = shared_counts_seconds(), &counts);
    }
}

static double cpu_seconds(void)
{
    return host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
}

static bool is_plain_run_over(void)
{
    show_progress();
    return shared_counts_is_interrupted() ||
           (shared_counts_is_late() && cpu_seconds() - hunt.start_cpu_seconds > FIRST_RUN_SECONDS);
}

static bool is_search_over(void)
{
    show_progress();
    if (hunt.is_leader && hunt.options->cpu_seconds > 0 && cpu_seconds() > hunt.cpu_deadline)
        shared_counts_make_late();
    return shared_counts_is_over();
}

static bool is_overtime_over(void)
{
    double seconds = hunt.options->seconds, share = hunt.options->cpu_seconds;
    return shared_counts_is_interrupted() ||
           (share > 0 && cpu_seconds() > hunt.cpu_deadline + SHARE_OVERTIME_SECONDS) ||
           shared_counts_seconds() > seconds + MAX(seconds / 2, LEAST_OVERTIME_SECONDS);
}

static bool follow(const struct plan *plan, struct problem *problem)
{
    return rerun_plan(&hunt.trial, plan, problem);
}

static void set_limit(uint64_t ticks, bool confirms)
{
    trial_rules.max_ticks = ticks;
    trial_rules.confirming_ticks =
        confirms && !hunt.options->rules.max_ticks ? MAX(CONFIRMING_FACTOR * ticks, LEAST_CONFIRMING_TICKS) : 0;
}

static void limit_ticks(uint64_t factor, uint64_t least)
{
    uint64_t limit = MAX(factor * hunt.plain_ticks, least), given = hunt.options->rules.max_ticks;
    set_limit(given && (factor == HANG_FACTOR || given < limit) ? given : limit, factor == HANG_FACTOR);
}

static bool refuse(const struct verdict *verdict, struct problem *problem)
{
    if (verdict->kind == VERDICT_UNSUPPORTED)
        return problem_set(problem, "the program cannot be hunted, for want of %s", verdict->message);
    if (shared_counts_is_interrupted())
        return problem_set(problem, "the hunt was interrupted after %.0f s, before its first trial had ended",
                           shared_counts_seconds());
    return problem_set(problem,
                       "the first trial had not ended after %.0f s, and only a program that ends can be hunted; give a "
                       "longer --time, or --max-ticks to call that a hang",
                       shared_counts_seconds());
}

/* With the least patience, from the given one on, under which the hurry does not make it fail. */
static bool run_plainly(uint32_t patience, struct problem *problem)
{
    const struct verdict *verdict = &hunt.trial.verdict;
    uint64_t limit = hunt.options->rules.max_ticks ?: PLAIN_RUN_TICKS;
    trial_rules.is_over = is_plain_run_over;
    for (;;) {
        set_limit(patience ? MIN(limit, (uint64_t)patience * HURRIED_TICKS_PER_PATIENCE) : limit, !patience);
        if (!follow(&(struct plan){plain_setting(patience), {0}}, problem))
            return false;
        if (verdict_is_failure(verdict) && hunt.trial.hurried_nanos)
            patience = verdict->kind == VERDICT_HANG ? 0 : next_patience(patience);
        else if (!uncaught_excuse(verdict))
            break;
    }
    if (verdict->kind == VERDICT_CUT_SHORT || verdict->kind == VERDICT_UNSUPPORTED)
        return refuse(verdict, problem);
    if (hunt.options->stage.subject && verdict->kind == VERDICT_EXIT && verdict->signature == JUNIT_REFUSED)
        return stage_explain_ending(problem);
    /* A test that runs plainly may still have an assumption that some schedule breaks. */
    trial_rules.skipping_status = hunt.options->stage.subject ? JUNIT_REFUSED : 0;
    return true;
}

/* Runs a few trials to see what they load and link, and has the next boot do that. */
static bool scout(struct problem *problem)
{
    struct setting setting = plain_setting(LEAST_PATIENCE);
    if (!stage_set(setting, false, problem))
        return false;
    warmup_note_start();
    trial_rules.max_ticks = SCOUTING_TICKS;
    struct trial_history experience = {0};
    uint64_t scouts = hunt.options->is_brief ? BRIEF_SCOUTS : SCOUTS;
    hunt.trial.plan.setting = setting;
    for (uint64_t count = 0, ticks = 0; count < scouts && ticks < SCOUTING_TICKS; count++, ticks += hunt.trial.ticks) {
        if (!stage_set(setting, false, problem))
            break;
        hunt.trial.decider = count ? strategy_draw(origin_mix(hunt.options->seed, count), 0, &experience) : NULL;
        trial_run(&hunt.trial);
        if (count)
            strategy_finish(&hunt.trial);
        warmup_note_end();
        warm_start_take_stock();
        /* Scouts vary only the schedule, so without threads all are alike. */
        if (hunt.trial.verdict.kind == VERDICT_UNSUPPORTED || !hunt.trial.has_started_threads)
            break;
    }
    experience_free(&experience);
    stage_add_option(warmup_option());
    return true;
}

static bool may_go_on(void)
{
    return !is_search_over() && shared_counts_reserve_trial();
}

static bool is_failing(const struct trial *trial)
{
    shared_counts_add(trial);
    if (hunt.options->tally)
        hunt.options->tally(trial);
    return !hunt.options->tally && rerun_believes_failure(trial);
}

static bool may_look_for_a_pass(void)
{
    uint64_t trials = shared_counts_read().trials;
    return (trials < LEAST_TRIALS_TO_PASS || (trials < TRIALS_TO_PASS && hunt.cost_to_pass < COST_TO_PASS)) &&
           may_go_on();
}

static bool is_passing(const struct trial *trial)
{
    shared_counts_add(trial);
    hunt.cost_to_pass += trial->cost;
    return trial->verdict.kind == VERDICT_PASSED;
}

static void work(struct hunt_search search, uint32_t job)
{
    search.seed = origin_mix(search.seed, job + 1);
    search.job = job;
    if (search_run(&search, &hunt.trial))
        shared_counts_offer(&hunt.trial);
}

static bool await_workers(const struct buffer *workers, struct problem *problem)
{
    bool are_well = true;
    BUFFER_EACH (const pid_t, worker, workers) {
        int status = 0;
        TEMP_FAILURE_RETRY(waitpid(*worker, &status, 0));
        are_well &= status == 0;
    }
    return are_well || problem_set(problem, "a process of the hunt was killed or crashed");
}

static bool search_together(const struct hunt_search *search, struct problem *problem)
{
    LOCAL_BUFFER(workers);
    for (uint32_t job = 1; job < hunt.options->jobs; job++) {
        pid_t worker = store_fork(hunt.options->store, problem);
        if (worker < 0) {
            problem_set(problem, "%s; give fewer --jobs", problem->text);
            shared_counts_stop();
            await_workers(&workers, &(struct problem){""});
            return false;
        }
        if (worker == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            hunt.is_leader = false;
            work(*search, job);
            _exit(0);
        }
        BUFFER_PUSH(&workers, pid_t, worker);
    }
    work(*search, 0);
    return await_workers(&workers, problem);
}

/* A hang is shrunk under a low limit, so the result must be confirmed again. */
static enum shrinking shrink_hang(struct plan *plan, const struct verdict *verdict, const struct hunt_search *search)
{
    struct plan whole = {0};
    struct trial check = {0};
    plan_copy(&whole, plan);
    whole.setting.is_warm = false;
    limit_ticks(SHRINKING_HANG_FACTOR, LEAST_SHRINKING_HANG_TICKS);
    enum shrinking outcome = shrink(plan, verdict, search);
    limit_ticks(HANG_FACTOR, LEAST_HANG_TICKS);
    if (outcome != ONLY_WARM &&
        (!rerun_plan(&check, plan, &(struct problem){""}) || check.verdict.kind != VERDICT_HANG)) {
        plan_copy(plan, &whole);
        outcome = SHRUNK_IN_PART;
    }
    trial_rules.confirming_ticks = 0;
    buffer_free(&check.plan.choices);
    buffer_free(&whole.choices);
    return outcome;
}

/* Without its last choice a shrunk plan mostly passes, and then parts from the failing run as late as can be. */
static void seek_nearer_pass(struct hunt_result *result)
{
    struct plan shorter = {0};
    plan_copy(&shorter, &result->failing.plan);
    shorter.choices.length -= MIN(shorter.choices.length, sizeof(struct choice));
    if (follow(&shorter, &(struct problem){""}) && hunt.trial.verdict.kind == VERDICT_PASSED && !hunt.trial.is_overlong)
        rerun_keep(&result->passing, &hunt.trial.plan);
    buffer_free(&shorter.choices);
}

/* `plan` is the one of the two runs that has choices. A hang is not confirmed in each experiment. */
static json_t *find_cause(const struct plan *plan, const struct verdict *verdict)
{
    struct trial_rules rules = trial_rules;
    if (verdict->kind == VERDICT_HANG)
        limit_ticks(SHRINKING_HANG_FACTOR, LEAST_SHRINKING_HANG_TICKS);
    json_t *cause = verdict->kind == VERDICT_RACE ? NULL : cause_find(plan, verdict, !hunt.is_cold);
    trial_rules = rules;
    return cause;
}

/* The failure is the plain run. What matters then is whether any trial passes, and what that takes. */
static void explain_plain_failure(struct hunt_search search, struct hunt_result *result)
{
    result->found = result->fails_plainly = true;
    result->verdict = hunt.trial.verdict;
    rerun_keep(&result->failing, &hunt.trial.plan);
    search.may_go_on = may_look_for_a_pass;
    search.is_wanted = is_passing;
    search.is_even = search.is_cold = true;
    hunt.cost_to_pass = hunt.trial.cost;
    struct trial_rules rules = trial_rules;
    trial_rules.fails_on_race = false;
    if (result->verdict.kind == VERDICT_HANG) {
        trial_rules.max_ticks = MIN(rules.max_ticks, (uint64_t)LEAST_HANG_TICKS);
        trial_rules.confirming_ticks = rules.confirming_ticks = 0;
        hunt.cost_to_pass = 0;
    }
    /* It may get a thread out of a wait for good, but no real run can count on one. */
    if (result->verdict.kind == VERDICT_DEADLOCK)
        trial_rules.variations &= ~VARIATION(SPURIOUS);
    result->passes = search_run(&search, &hunt.trial);
    result->counts = shared_counts_read();
    result->seconds = shared_counts_seconds();
    result->fails_always =
        !result->passes && result->counts.trials - result->counts.unsupported >= LEAST_TRIALS_TO_PASS;
    if (result->passes) {
        trial_rules.is_over = is_overtime_over;
        shrink(&hunt.trial.plan, &hunt.trial.verdict, &search);
        result->passes_with = plan_variations(&hunt.trial.plan) | stage_variations(hunt.trial.plan.setting);
        rerun_keep(&result->passing, &hunt.trial.plan);
        result->cause = find_cause(&result->passing.plan, &result->verdict);
    }
    trial_rules = rules;
}

/* False if only a warm start has it. */
static bool explain_failure(const struct hunt_search *search, struct hunt_result *result)
{
    const struct verdict *verdict = &result->verdict;
    trial_rules.is_over = is_overtime_over;
    trial_rules.fails_on_race = trial_rules.watches_races = verdict->kind == VERDICT_RACE;
    enum shrinking outcome = (verdict->kind == VERDICT_HANG ? shrink_hang : shrink)(&hunt.trial.plan, verdict, search);
    if (outcome == ONLY_WARM)
        return false;
    result->is_shrunk_in_part = outcome == SHRUNK_IN_PART;
    rerun_keep(&result->failing, &hunt.trial.plan);
    result->variations = dependence_find(&result->failing, verdict, *search, result->counts.trials);
    result->cause = find_cause(&result->failing.plan, verdict);
    seek_nearer_pass(result);
    return true;
}

/* Whether the failure is more than an effect of the hurry. */
static bool confirm(struct hunt_result *result)
{
    struct plan *plan = &result->failing.plan;
    trial_rules.is_over = NULL;
    if (!follow(plan, &(struct problem){""}) || !hunt.trial.hurried_nanos)
        return true;
    plan->setting.patience = next_patience(plan->setting.patience);
    if (result->verdict.kind != VERDICT_HANG && !hunt.options->rules.max_ticks)
        trial_rules.max_ticks *= MORE_PATIENCE;
    return follow(plan, &(struct problem){""}) && hunt.trial.verdict.kind == result->verdict.kind;
}

/* A failure that needs no choice is that of a plain run, if only its clock is left alone. */
static bool passed_only_in_a_hurry(const struct hunt_result *result)
{
    const struct plan *plan = &result->failing.plan;
    return hunt.was_plain_run_hurried && !plan->choices.length && !stage_variations(plan->setting);
}

/* It runs whatever the time. A failure ends the search before it starts; otherwise that search knows what the plan's
 * hunt had learnt. */
static struct hunt_rerun rerun(const struct kept_plan *kept)
{
    rerun_restore_points(kept);
    trial_rules.is_over = NULL;
    shared_counts_reserve_trial();
    struct hunt_rerun outcome = {.has_run = true, .choices = BUFFER_COUNT(&kept->plan.choices, struct choice)};
    /* Changed code may not come to the schedule's start, and then makes none of its choices. */
    if (follow(&kept->plan, &(struct problem){""})) {
        outcome.made = BUFFER_COUNT(&hunt.trial.plan.choices, struct choice);
        outcome.has_failed = is_failing(&hunt.trial);
    }
    if (outcome.has_failed)
        shared_counts_offer(&hunt.trial);
    trial_rules.is_over = is_search_over;
    return outcome;
}

/* A long computation is hurried as much as a loop that waits for a timer. With more patience only the second gets
 * longer, and the survey shows that on the way. Returns whether the run needs no hurry. */
static bool survey_patiently(void)
{
    struct setting setting = hunt.trial.plan.setting;
    struct trial_rules rules = trial_rules;
    setting.patience = setting.patience == LEAST_PATIENCE ? MORE_PATIENCE : setting.patience;
    setting.is_warm = !hunt.is_cold && hunt.trial.verdict.kind == VERDICT_PASSED;
    set_limit(2 * hunt.plain_ticks, false);
    bool needs_no_hurry = starts_survey(setting);
    trial_rules = rules;
    return needs_no_hurry;
}

/* After the plain run. `*patience` grows if the run is long, and needs no hurry. */
static bool find_starts(uint32_t *patience, struct problem *problem)
{
    warm_start_take_stock();
    warm_start_publish();
    starts_reset(hunt.plain_ticks);
    bool needs_no_hurry = hunt.trial.hurried_nanos < TRIAL_LITTLE_HURRY_NANOS;
    if (!hunt.options->start && hunt.trial.has_started_threads && hunt.trial.verdict.kind != VERDICT_HANG)
        needs_no_hurry |= survey_patiently();
    if (*patience == LEAST_PATIENCE && hunt.plain_ticks > LONG_RUN_TICKS && needs_no_hurry)
        *patience = MORE_PATIENCE;
    return !hunt.options->start || starts_name(hunt.options->start, hunt.trial.plan.setting, problem);
}

/* `*patience` grows if the plain run needs more. */
static bool search_with(uint32_t *patience, struct hunt_result *result, struct problem *problem)
{
    trial_rules.fails_on_race = hunt.options->rules.fails_on_race;
    trial_rules.watches_races = false;
    shared_counts_reserve_trial();
    if (!run_plainly(*patience, problem))
        return false;
    *patience = hunt.trial.plan.setting.patience;
    if (hunt.cpu_deadline == 0)
        hunt.cpu_deadline = cpu_seconds() + hunt.options->cpu_seconds;
    hunt.plain_ticks = hunt.trial.ticks;
    hunt.was_plain_run_hurried = hunt.trial.hurried_nanos;
    trial_rules.long_turn_ticks = hunt.trial.verdict.kind == VERDICT_HANG ? 0 : 2 * hunt.plain_ticks + LONG_RUN_TICKS;
    if (hunt.trial.verdict.kind != VERDICT_HANG)
        limit_ticks(HANG_FACTOR, LEAST_HANG_TICKS);
    /* While the machine still has what the plain run printed. */
    bool fails_plainly = is_failing(&hunt.trial);
    if (!find_starts(patience, problem))
        return false;
    trial_rules.is_over = is_search_over;
    struct hunt_search search = {origin_mix(hunt.options->seed, *patience),
                                 hunt.options->stage.launch.boot_seed,
                                 hunt.plain_ticks,
                                 *patience,
                                 .is_cold = hunt.is_cold,
                                 .has_long_runners = hunt.trial.slices_ended,
                                 .has_threads = hunt.trial.has_started_threads,
                                 .learns_warmth = true,
                                 .favoured = hunt.options->tally ? VARIATION(MEMORY) : 0,
                                 .may_go_on = may_go_on,
                                 .is_wanted = is_failing};
    hunt.search = search;
    hunt.search.learns_warmth = false;
    if (fails_plainly) {
        explain_plain_failure(hunt.search, result);
        return true;
    }
    result->passes = true;
    rerun_keep(&result->passing, &hunt.trial.plan);
    if (hunt.options->rerun)
        result->rerun = rerun(hunt.options->rerun);
    if (!search_together(&search, problem))
        return false;
    result->counts = shared_counts_read();
    result->seconds = shared_counts_seconds();
    result->found = shared_counts_take(&hunt.trial);
    if (result->found) {
        result->verdict = hunt.trial.verdict;
        result->is_only_warm = !explain_failure(&hunt.search, result);
    }
    return true;
}

static void sum_up(struct hunt_result *result)
{
    size_t count;
    const struct seen_race *races = shared_counts_races(&count);
    result->races = finding_races_json(races, count);
    const struct verdict *intended = uncaught_intended(&count);
    result->intended = finding_messages_json(intended, count);
    result->allowed = hunt.options->rules.variations & ~(stage_processors() ? 0 : VARIATION(PROCESSORS));
    result->is_interrupted = shared_counts_is_interrupted();
    result->is_out_of_time = result->seconds >= shared_counts_most_seconds();
}

bool hunt_search(const struct hunt_options *options, struct hunt_result *result, struct problem *problem)
{
    hunt.options = options;
    hunt.is_leader = true;
    hunt.is_cold = options->tally;
    hunt.start_cpu_seconds = cpu_seconds();
    trial_rules = options->rules;
    trial_rules.is_limit_given = options->rules.max_ticks;
    trial_rules.is_test = options->stage.subject;
    trial_rules.is_over = is_plain_run_over;
    shared_counts_create(options->trials, options->seconds);
    stage_create(&options->stage);
    if (!stage_processors())
        trial_rules.variations &= ~VARIATION(PROCESSORS);
    warm_start_reset();
    if (!scout(problem))
        return false;
    for (uint32_t patience = LEAST_PATIENCE;;) {
        *result = (struct hunt_result){.seed = options->seed, .failing = result->failing, .passing = result->passing};
        if (!search_with(&patience, result, problem))
            return false;
        bool needs_plain_run = patience && result->found && !result->is_only_warm && passed_only_in_a_hurry(result);
        if (!result->found || result->fails_plainly || (!needs_plain_run && !result->is_only_warm && confirm(result)))
            break;
        hunt.is_cold |= result->is_only_warm;
        patience = result->is_only_warm ? patience : next_patience(patience);
        json_decref(result->cause);
        result->cause = NULL;
        result->found = false;
        result->variations = 0;
        if (shared_counts_is_late() && !needs_plain_run)
            break;
        shared_counts_resume();
    }
    sum_up(result);
    return true;
}

bool hunt_adopt(struct hunt_result *result, const struct kept_plan *kept, struct problem *problem)
{
    rerun_restore_points(kept);
    trial_rules.is_over = shared_counts_is_interrupted;
    limit_ticks(HANG_FACTOR, LEAST_HANG_TICKS);
    if (!follow(&kept->plan, problem))
        return false;
    if (!verdict_is_failure(&hunt.trial.verdict))
        return problem_set(problem, "its trial did not end in the same way again");
    result->found = true;
    result->verdict = hunt.trial.verdict;
    (result->verdict.kind == VERDICT_HANG ? shrink_hang : shrink)(&hunt.trial.plan, &result->verdict, &hunt.search);
    rerun_keep(&result->failing, &hunt.trial.plan);
    return true;
}

/* Runs the plan from boot under a recorder, which is still to be finished. */
static struct recorder *record_plan(const struct kept_plan *kept, const char *name, struct problem *problem)
{
    const struct plan *plan = &kept->plan;
    rerun_restore_points(kept);
    struct recorder_options recording = {name, .command = hunt.options->command,
                                         .command_length = hunt.options->command_length, .max_bytes = UINT64_MAX};
    recording.launch = stage_start_over(plan->setting, &recording.world, &recording.observers);
    recording.scheduler = trial_scheduler();
    recording.program = hunt.options->stage.subject ? hunt.options->stage.subject : options.what;
    struct recorder *recorder = recorder_start(hunt.options->store, &recording, problem);
    struct trial *trial = &hunt.trial;
    trial_rules.is_over = NULL;
    trial->verdict.kind = VERDICT_UNSUPPORTED;
    trial->outcome = MACHINE_FAILED;
    trial->plan.setting = plan->setting;
    story_attach(trial);
    if (recorder && stage_approach(plan->setting, hunt.has_studied, problem)) {
        trial->decider = plan_player_of(plan);
        trial_run(trial);
    }
    return recorder;
}

/* Keeps the recording only if its run ended as the trial did. */
static bool finish_recording(struct recorder *recorder, enum verdict_kind expected, struct recording_key *key,
                             struct problem *problem)
{
    bool is_whole = recorder_finish(recorder, hunt.trial.outcome, key);
    if (hunt.trial.verdict.kind == expected)
        return is_whole || problem_set(problem, "the run could not be stored whole");
    store_remove(hunt.options->store, key, problem);
    return problem_set(problem,
                       "a trial's outcome was \"%s\", but \"%s\" when it was run again to be recorded; did a file that "
                       "the program reads change during the hunt?",
                       verdict_kind_name(expected), verdict_kind_name(hunt.trial.verdict.kind));
}

/* Runs it under the race detector, so that the story knows which accesses are worth telling. */
static void study(const struct kept_plan *kept)
{
    rerun_restore_points(kept);
    trial_rules.is_over = NULL;
    struct trial trial = {.learns = true};
    rerun_plan(&trial, &kept->plan, &(struct problem){""});
    buffer_free(&trial.plan.choices);
}

bool hunt_record(struct hunt_result *result, const char *name, struct problem *problem)
{
    trial_rules.fails_on_race = trial_rules.watches_races = result->verdict.kind == VERDICT_RACE;
    hunt.has_studied = result->verdict.kind != VERDICT_HANG && hunt.trial.ticks < MOST_STUDIED_TICKS;
    if (hunt.has_studied)
        study(&result->failing);
    struct recorder *recorder = record_plan(&result->failing, name, problem);
    result->story = story_take();
    if (!recorder)
        return false;
    enum verdict_kind expected = result->verdict.kind;
    /* The recording of a hang is shorter than the run that confirmed it. */
    if (expected != VERDICT_HANG)
        result->verdict = hunt.trial.verdict;
    if (expected == VERDICT_EXCEPTION)
        verdict_adopt_printed_message(&result->verdict, trial_output_excerpt());
    result->preemptions = plan_preemptions(&hunt.trial.plan) + hunt.trial.slices_ended;
    json_t *finding = finding_json(result);
    json_object_set_new(finding, STORED_PLAN_FIELD, stored_plan_json(&result->failing, hunt.options->rule_flags));
    char *text = problem_require_memory(json_dumps(finding, JSON_COMPACT));
    recorder_set_finding(recorder, text);
    free(text);
    json_decref(finding);
    return finish_recording(recorder, expected, &result->key, problem);
}

bool hunt_record_passing(const struct hunt_result *result, const char *name, struct problem *problem)
{
    if (!result->passes)
        return problem_set(problem, "no trial passed");
    trial_rules.fails_on_race = trial_rules.watches_races = false;
    struct recorder *recorder = record_plan(&result->passing, name, problem);
    json_decref(story_take());
    return recorder && finish_recording(recorder, VERDICT_PASSED, &(struct recording_key){0}, problem);
}
