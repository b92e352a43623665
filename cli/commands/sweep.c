/* reprise sweep: defines an experiment, has its missing cells run here or elsewhere, and prints what they found. */
#include "cli/cluster/connecting.h"
#include "cli/cluster/dispatching.h"
#include "cli/cluster/experiment.h"
#include "cli/cluster/findings.h"
#include "cli/command.h"
#include "cli/opening.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cluster/node.h"
#include "cluster/sweep/runner.h"
#include "cluster/waiting.h"
#include "store/sweeps.h"

#include <sys/param.h>

static void show_progress(const struct ledger *ledger)
{
    struct cell_range range = plan_searches(ledger->experiment);
    size_t missing = ledger_count_missing(ledger, range);
    const char *unit = missing ? "smallest heaps" : "cells";
    static const char *last_unit;
    if (!missing)
        missing = ledger_count_missing(ledger, range = plan_replays(ledger->experiment));
    /* Searches take several replays each, and say nothing of the cells' pace. */
    if (unit != last_unit)
        progress_end();
    last_unit = unit;
    progress_show(range.end - range.first - missing, range.end - range.first, unit);
}

static size_t count_missing(const struct ledger *ledger)
{
    return ledger_count_missing(ledger, plan_replays(ledger->experiment));
}

static bool look(struct dispatch *dispatch, bool have_ended, struct problem *problem)
{
    struct ledger *ledger = dispatch->context;
    if (!ledger_refresh(ledger, ledger_all(ledger), problem))
        return false;
    show_progress(ledger);
    dispatch->is_done = !count_missing(ledger);
    return dispatch->is_done || !have_ended ||
           problem_set(problem, "Slurm's tasks have ended, and %zu cells have no result. " DISPATCHING_ADVICE,
                       count_missing(ledger));
}

static bool use_standing_server(const struct invocation *invocation, struct dispatch *dispatch, struct problem *problem)
{
    dispatch->slurm.server = connecting_endpoint(invocation->flags[FLAG_server]);
    if (!dispatch->slurm.server.has_key)
        return true;
    dispatch->slurm.secret = &dispatch->task_keys.secret;
    return keys_load_own(opening_store_path(invocation), &dispatch->task_keys, problem);
}

static bool submit(const struct invocation *invocation, struct dispatch *dispatch, struct problem *problem)
{
    const struct ledger *ledger = dispatch->context;
    if (!invocation->flags[FLAG_slurm]) {
        say("run this for each I from 0 to N-1, with any N, on any nodes:\n  reprise work %s %s --part I/N",
            sweep_id_of(ledger->experiment).text, endpoint_text(&dispatch->slurm.server).text);
        return true;
    }
    if (!slurm_submit_sweep(&dispatch->slurm, ledger, flag_number(invocation, FLAG_sweep_jobs, 0), &dispatch->jobs,
                            problem))
        return false;
    dispatching_announce(dispatch);
    return true;
}

static bool run_elsewhere(const struct invocation *invocation, struct ledger *ledger, struct problem *problem)
{
    struct dispatch dispatch = {look, .context = ledger};
    dispatching_prepare(&dispatch, invocation);
    bool has_server = invocation->flags[FLAG_server]
                          ? use_standing_server(invocation, &dispatch, problem)
                          : dispatching_serve(&dispatch, invocation, ledger->peer->store, problem);
    bool done = has_server && submit(invocation, &dispatch, problem) &&
                (invocation->flags[FLAG_detach] || dispatching_await(&dispatch, problem));
    dispatching_end(&dispatch);
    return done;
}

static bool run_cells(const struct invocation *invocation, struct ledger *ledger, struct problem *problem)
{
    if (invocation->flags[FLAG_server] || invocation->flags[FLAG_slurm])
        return run_elsewhere(invocation, ledger, problem);
    struct runner_options options = {
        opening_store_path(invocation),
        flag_number(invocation, FLAG_sweep_jobs, MIN(node_describe().processors, (size_t)RUNNER_JOB_LIMIT)),
        show_progress};
    return runner_run(ledger, plan_replays(ledger->experiment), &options, problem);
}

static void check_options(const struct invocation *invocation)
{
    const char *const *flags = invocation->flags;
    if (flags[FLAG_detach] && !flags[FLAG_server])
        fail("--detach needs a --server, which takes the results while this process is gone");
    dispatching_check(invocation);
    uint64_t jobs = flag_number(invocation, FLAG_sweep_jobs, 1);
    unsigned most = flags[FLAG_slurm] ? CELL_LIMIT : RUNNER_JOB_LIMIT;
    if (jobs < 1 || jobs > most)
        fail("--jobs needs a number from 1 to %u", most);
    findings_prepare(invocation);
}

static void push_recordings(const struct invocation *invocation, const Experiment *experiment, struct peer *server)
{
    struct peer own = peer_of_store(opening_store(invocation));
    for (size_t i = 0; i < experiment->n_subjects; i++)
        connecting_transfer(&(struct transfer){&own, .to = server}, plan_recording_id(experiment->subjects[i]).text);
}

static int sweep(const struct invocation *invocation)
{
    check_options(invocation);
    Sweep *defined = experiment_define(invocation);
    struct peer *keeper = connecting_keeper(invocation);
    if (!keeper->store)
        push_recordings(invocation, defined->experiment, keeper);
    struct problem problem;
    struct ledger ledger;
    if (!peer_tell(keeper, REQUEST(PUT_SWEEP, put_sweep, defined), &problem) ||
        !ledger_open(&ledger, keeper, defined->name, &problem) ||
        !ledger_refresh(&ledger, ledger_all(&ledger), &problem) ||
        (invocation->flags[FLAG_retry] && !ledger_forget_mishaps(&ledger, &problem)))
        fail("%s", problem.text);

    struct cell_range cells = plan_replays(ledger.experiment);
    size_t missing = count_missing(&ledger);
    say("sweep %s has %zu cells, %zu of them to run", defined->name, cells.end - cells.first, missing);
    waiting_catch_signals();
    bool done = !missing || run_cells(invocation, &ledger, &problem);
    progress_end();
    if (!done) {
        say("%s\n%zu of %zu cells are stored, and the same command goes on from there", problem.text,
            cells.end - cells.first - count_missing(&ledger), cells.end - cells.first);
        waiting_pass_signal_on();
    } else if (missing && invocation->flags[FLAG_detach]) {
        say("to see how far it is: reprise results %s --server %s", defined->name, invocation->flags[FLAG_server]);
        fputs(invocation->flags[FLAG_json] ? "[]\n" : "", stdout);
    } else {
        findings_print(invocation, &ledger);
    }
    ledger_close(&ledger);
    return done ? 0 : EXIT_REPRISE_FAILED;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "REC...|FILE",
    .summary = "Replay recordings under many collectors, heaps and flags",
    .example = "reprise sweep last --gc serial,immix --heap 1.5x,3x --set NewRatio=1,3 --plots plots",
    .flags = FLAG(sweep_name) | FLAG(collectors) | FLAG(heaps) | FLAG(set) | FLAG(policies) | FLAG(repeat) |
             FLAG(cell_timeout) | FLAG(retry) | FLAG(goal) | FLAG(sweep_jobs) | FLAG(slurm) | FLAG(sbatch) |
             FLAG(sweep_listen) | FLAG(server) | FLAG(detach) | FLAG(patience) | FLAG(plots) | FLAG(csv) | FLAG(json) |
             FLAG(store),
    .run = sweep,
};
