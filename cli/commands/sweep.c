/* reprise sweep: defines an experiment, has its missing cells run here or elsewhere, and prints what they found. */
#include "base/waiting.h"
#include "cli/cluster/confirming.h"
#include "cli/cluster/connecting.h"
#include "cli/cluster/dispatching.h"
#include "cli/cluster/experiment.h"
#include "cli/cluster/sweep_output.h"
#include "cli/command.h"
#include "cli/hunt/hunt_arguments.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "cluster/node.h"
#include "cluster/sweep/local_executor.h"
#include "cluster/sweep/planning.h"
#include "store/sweeps.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static void show_progress(const struct result_table *results)
{
    struct cell_range range = cells_searches(results->experiment);
    size_t missing = result_table_count_missing(results, range);
    const char *unit = missing ? "recordings surveyed" : "cells";
    static const char *last_unit;
    if (!missing)
        missing = result_table_count_missing(results, range = cells_replays(results->experiment));
    /* Searches take several replays each, and say nothing of the cells' pace. */
    if (unit != last_unit)
        progress_end();
    last_unit = unit;
    progress_show(range.end - range.first - missing, range.end - range.first, unit);
}

static size_t count_missing(const struct result_table *results)
{
    return result_table_count_missing(results, cells_replays(results->experiment));
}

static bool look(struct dispatch *dispatch, bool have_ended, struct problem *problem)
{
    struct result_table *results = dispatch->context;
    if (!result_table_refresh(results, result_table_all(results), problem))
        return false;
    show_progress(results);
    dispatch->is_done = !count_missing(results);
    return dispatch->is_done || !have_ended ||
           problem_set(problem, "Slurm's tasks have ended, and %zu cells have no result. " DISPATCHING_ADVICE,
                       count_missing(results));
}

static bool use_standing_server(const struct invocation *invocation, struct dispatch *dispatch, struct problem *problem)
{
    dispatch->slurm.server = connecting_endpoint(invocation->flags[FLAG_server]);
    if (!dispatch->slurm.server.has_key || !invocation->flags[FLAG_slurm])
        return true;
    const struct result_table *results = dispatch->context;
    struct sweep_id id = sweep_id_of(results->experiment);
    LOCAL_REPLY(reply) = peer_ask(results->peer, REQUEST(TASK_KEY, task_key, id.text), problem);
    if (!reply || reply->frames.len != sizeof(struct key))
        return problem_set(problem, "the server gave no key for the tasks: %s",
                           reply ? "it is damaged" : problem->text);
    dispatch->slurm.secret = memcpy(&dispatch->task_keys.secret, reply->frames.data, sizeof(struct key));
    return true;
}

static bool submit(const struct invocation *invocation, struct dispatch *dispatch, struct problem *problem)
{
    const struct result_table *results = dispatch->context;
    if (!invocation->flags[FLAG_slurm]) {
        say("run this for each I from 0 to N-1, with any N, on any nodes:\n  reprise work %s %s --part I/N",
            sweep_id_of(results->experiment).text, endpoint_text(&dispatch->slurm.server).text);
        return true;
    }
    if (!slurm_submit_sweep(&dispatch->slurm, results, flag_number(invocation, FLAG_sweep_jobs, 0), &dispatch->jobs,
                            problem))
        return false;
    dispatching_announce(dispatch);
    return true;
}

static bool run_elsewhere(const struct invocation *invocation, struct result_table *results, struct problem *problem)
{
    struct dispatch dispatch = {look, .context = results};
    dispatching_prepare(&dispatch, invocation);
    bool has_server = invocation->flags[FLAG_server]
                          ? use_standing_server(invocation, &dispatch, problem)
                          : dispatching_serve(&dispatch, invocation, results->peer->store, problem);
    bool done = has_server && submit(invocation, &dispatch, problem) &&
                (invocation->flags[FLAG_detach] || dispatching_await(&dispatch, problem));
    dispatching_end(&dispatch);
    return done;
}

static bool run_here(const struct invocation *invocation, struct result_table *results, size_t jobs,
                     struct problem *problem)
{
    struct local_executor_options options = {operand_store_path(invocation), jobs, show_progress};
    return local_executor_run(results, cells_replays(results->experiment), &options, problem);
}

/* Stores the sweep as it is now, and finds the results that it has. Those from the cell `first` on may be retried. */
static bool publish(const struct invocation *invocation, Sweep *sweep, size_t first, struct result_table *results,
                    struct problem *problem)
{
    struct peer *keeper = results->peer;
    struct result_table opened;
    if (keeper->store)
        sweeps_mark_running(keeper->store, sweep->experiment);
    if (!peer_tell(keeper, REQUEST(PUT_SWEEP, put_sweep, sweep), problem) ||
        !result_table_open(&opened, keeper, sweep->name, problem))
        return false;
    if (results->sweep)
        result_table_close(results);
    *results = opened;
    if (strcmp(sweep_id_of(results->experiment).text, sweep_id_of(sweep->experiment).text) != 0)
        return problem_set(problem, "another sweep has taken the name %s meanwhile", sweep->name);
    return result_table_refresh(results, result_table_all(results), problem) &&
           (!invocation->flags[FLAG_retry] ||
            result_table_forget_mishaps(results, (struct cell_range){first, results->cell_count}, problem));
}

/* The best few are measured one at a time, so that they do not disturb each other. */
static bool run_stages(const struct invocation *invocation, struct sweep_plan plan, struct result_table *results,
                       struct problem *problem)
{
    Experiment *experiment = plan.sweep->experiment;
    size_t jobs = flag_number(invocation, FLAG_sweep_jobs, MIN(node_describe().processors, (size_t)EXECUTOR_JOB_LIMIT));
    bool goes_on = run_here(invocation, results, jobs, problem);
    while (goes_on && experiment->search && planning_search(experiment, results))
        goes_on = publish(invocation, plan.sweep, results->cell_count, results, problem) &&
                  run_here(invocation, results, jobs, problem);
    for (uint32_t round = 0; goes_on && round < plan.rounds && planning_measure(experiment, results, false); round++)
        goes_on = publish(invocation, plan.sweep, results->cell_count, results, problem) &&
                  run_here(invocation, results, 1, problem);
    uint32_t rounds = invocation->flags[FLAG_confirm] ? MAX(plan.rounds, (uint32_t)TELLING_RUNS) : 0;
    for (uint32_t round = 0; goes_on && round < rounds && planning_measure(experiment, results, true); round++) {
        size_t first = results->cell_count;
        goes_on = publish(invocation, plan.sweep, first, results, problem) &&
                  confirming_run(results, (struct cell_range){first, results->cell_count}, problem);
    }
    experiment->has_is_growing = experiment->is_growing = false;
    return goes_on && publish(invocation, plan.sweep, results->cell_count, results, problem);
}

static struct word_list recorded_program(const struct invocation *invocation, const char *recording)
{
    struct invocation from = {.command = invocation->command,
                              .flags = {[FLAG_model] = recording, [FLAG_store] = invocation->flags[FLAG_store]}};
    return hunt_arguments(&from);
}

static void check_options(const struct invocation *invocation)
{
    const char *const *flags = invocation->flags;
    if (flags[FLAG_detach] && !flags[FLAG_server])
        fail("--detach needs a --server, which takes the results while this process is gone");
    if (flags[FLAG_confirm] && (flags[FLAG_server] || flags[FLAG_slurm]))
        fail("--confirm runs the program on this computer, so it cannot go with --slurm or --server");
    dispatching_check(invocation);
    uint64_t jobs = flag_number(invocation, FLAG_sweep_jobs, 1);
    unsigned most = flags[FLAG_slurm] ? CELL_LIMIT : EXECUTOR_JOB_LIMIT;
    if (jobs < 1 || jobs > most)
        fail("--jobs needs a number from 1 to %u", most);
    sweep_output_prepare(invocation);
}

static void push_recordings(const struct invocation *invocation, const Experiment *experiment, struct peer *server)
{
    struct peer own = peer_of_store(operand_store(invocation));
    for (size_t i = 0; i < experiment->n_subjects; i++)
        connecting_transfer(&(struct transfer){&own, .to = server}, cells_recording_id(experiment->subjects[i]).text);
}

static int sweep(const struct invocation *invocation)
{
    check_options(invocation);
    struct sweep_plan plan = experiment_define(invocation);
    Sweep *defined = plan.sweep;
    bool is_here = !invocation->flags[FLAG_server] && !invocation->flags[FLAG_slurm];
    /* A fit has no use for a winner. */
    plan.rounds = invocation->flags[FLAG_fit] ? 0 : plan.rounds;
    defined->experiment->has_is_growing = defined->experiment->is_growing = is_here;
    if (invocation->flags[FLAG_confirm])
        confirming_prepare(invocation, defined->experiment, recorded_program);
    struct result_table results = {.peer = connecting_keeper(invocation)};
    if (!results.peer->store)
        push_recordings(invocation, defined->experiment, results.peer);
    struct problem problem;
    if (!publish(invocation, defined, 0, &results, &problem))
        fail("%s", problem.text);

    struct cell_range cells = cells_replays(results.experiment);
    size_t missing = count_missing(&results);
    if (defined->experiment->search)
        say("sweep %s searches %" PRIu64 " configurations a recording, and tries at most %u", defined->name,
            cells_configurations(results.experiment), defined->experiment->search);
    else
        say("sweep %s has %zu cells, %zu of them to run", defined->name, cells.end - cells.first, missing);
    waiting_catch_signals();
    bool done = is_here ? run_stages(invocation, plan, &results, &problem)
                        : !missing || run_elsewhere(invocation, &results, &problem);
    progress_end();
    cells = cells_replays(results.experiment);
    if (!done) {
        say("%s\n%zu of %zu cells are stored, and the same command goes on from there", problem.text,
            cells.end - cells.first - count_missing(&results), cells.end - cells.first);
        waiting_pass_signal_on();
    } else if (missing && invocation->flags[FLAG_detach]) {
        say("to see how far it is: reprise results %s --server %s", defined->name, invocation->flags[FLAG_server]);
        fputs(invocation->flags[FLAG_json] ? "[]\n" : "", stdout);
    } else {
        sweep_output_print(invocation, &results);
    }
    result_table_close(&results);
    return done ? 0 : EXIT_REPRISE_FAILED;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "REC...|FILE",
    .summary = "Replay recordings under many collectors, heaps and flags",
    .example = "reprise sweep last --gc serial,immix --heap 1.5x,3x --set NewRatio=1,3 --plots plots",
    .flags = FLAG(sweep_name) | FLAG(collectors) | FLAG(heaps) | FLAG(set) | FLAG(policies) | FLAG(repeat) |
             FLAG(cell_timeout) | FLAG(retry) | FLAG(goal) | FLAG(window) | FLAG(rounds) | FLAG(search) |
             FLAG(confirm) | FLAG(costs) | FLAG(fit) | FLAG(sweep_jobs) | FLAG(slurm) | FLAG(sbatch) |
             FLAG(sweep_listen) | FLAG(server) | FLAG(detach) | FLAG(patience) | FLAG(plots) | FLAG(csv) | FLAG(json) |
             FLAG(store),
    .run = sweep,
};
