/* reprise sweep: defines an experiment, has its missing cells run here or elsewhere, and prints what they found. */
#include "cli/command.h"
#include "cli/connecting.h"
#include "cli/experiment.h"
#include "cli/findings.h"
#include "cli/opening.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cluster/node.h"
#include "cluster/runner.h"
#include "cluster/server.h"
#include "cluster/slurm.h"
#include "cluster/waiting.h"
#include "store/buffer_items.h"
#include "store/sweeps.h"

#include <sys/param.h>

/* The queue is asked seldom, since all users of a cluster share its controller. */
static const double refresh_seconds = 0.5, queue_seconds = 5, farewell_seconds = 1;

/* Cells that other processes run. */
struct dispatch {
    struct ledger *ledger;
    struct server *server;  /* if this process is theirs */
    struct slurm_jobs jobs; /* none if another engine runs them */
};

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

static bool pass_time(const struct dispatch *dispatch, double seconds, struct problem *problem)
{
    return dispatch->server ? server_serve(dispatch->server, seconds, problem) : waiting_sleep(seconds, problem);
}

static bool await_results(const struct dispatch *dispatch, struct problem *problem)
{
    struct ledger *ledger = dispatch->ledger;
    for (double queue_asked = waiting_seconds(); count_missing(ledger);) {
        bool has_ended = false;
        if (dispatch->jobs.count && waiting_seconds() > queue_asked + queue_seconds) {
            has_ended = !slurm_is_active(&dispatch->jobs);
            queue_asked = waiting_seconds();
        }
        if (!pass_time(dispatch, refresh_seconds, problem) || !ledger_refresh(ledger, ledger_all(ledger), problem))
            return false;
        if (has_ended && count_missing(ledger))
            return problem_set(problem,
                               "Slurm's tasks have ended, and %zu cells have no result. To see why, add "
                               "--sbatch=--output=FILE, with a path that the nodes can write",
                               count_missing(ledger));
        show_progress(ledger);
    }
    return true;
}

static bool run_on_slurm(const struct invocation *invocation, struct dispatch *dispatch, struct slurm_options *options,
                         struct problem *problem)
{
    LOCAL_BUFFER(arguments);
    for (size_t i = 0; i < invocation->given_count; i++)
        if (invocation->given[i].flag == FLAG_sbatch)
            BUFFER_PUSH(&arguments, const char *, invocation->given[i].value);
    options->sbatch_arguments = BUFFER_ITEMS(&arguments, const char *);
    options->sbatch_argument_count = BUFFER_COUNT(&arguments, const char *);
    options->tasks = flag_number(invocation, FLAG_sweep_jobs, 0);
    if (!slurm_submit(dispatch->ledger, options, &dispatch->jobs, problem))
        return false;
    say("Slurm job %lu has %zu tasks", dispatch->jobs.ids[dispatch->jobs.count - 1], dispatch->jobs.tasks);
    if (invocation->flags[FLAG_detach])
        return true;
    struct problem cancelling;
    bool done = await_results(dispatch, problem);
    /* The last task ends by itself in that time. One that is left then is a requeued copy with nothing to do. */
    if (done)
        pass_time(dispatch, farewell_seconds, &cancelling);
    progress_end();
    if (!slurm_cancel(&dispatch->jobs, &cancelling))
        say("warning: %s", cancelling.text);
    return done;
}

/* The keys of this server and of its tasks are made for this sweep, and kept nowhere. */
static bool serve_slurm(const struct invocation *invocation, struct ledger *ledger, struct problem *problem)
{
    const char *listen = invocation->flags[FLAG_sweep_listen];
    struct key_pair tasks = keys_generate();
    struct server_options serving = {connecting_endpoint(listen ? listen : "tcp://*:0"), .allowed = &tasks.public,
                                     .keys = keys_generate()};
    struct dispatch dispatch = {ledger, .server = server_start(ledger->peer->store, &serving, problem)};
    if (!dispatch.server)
        return false;
    struct slurm_options options = {*server_endpoint(dispatch.server), .secret = &tasks.secret};
    bool done = run_on_slurm(invocation, &dispatch, &options, problem);
    server_stop(dispatch.server);
    return done;
}

static bool use_standing_server(const struct invocation *invocation, struct ledger *ledger, struct problem *problem)
{
    struct dispatch dispatch = {.ledger = ledger};
    struct slurm_options options = {.server = connecting_endpoint(invocation->flags[FLAG_server])};
    struct key_pair own;
    if (!invocation->flags[FLAG_slurm]) {
        say("run this for each I from 0 to N-1, with any N, on any nodes:\n  reprise work %s %s --part I/N",
            sweep_id_of(ledger->experiment).text, endpoint_text(&options.server).text);
        return invocation->flags[FLAG_detach] || await_results(&dispatch, problem);
    }
    options.secret = options.server.has_key ? &own.secret : NULL;
    return (!options.secret || keys_load_own(opening_store_path(invocation), &own, problem)) &&
           run_on_slurm(invocation, &dispatch, &options, problem);
}

static bool run_cells(const struct invocation *invocation, struct ledger *ledger, struct problem *problem)
{
    if (invocation->flags[FLAG_server])
        return use_standing_server(invocation, ledger, problem);
    if (invocation->flags[FLAG_slurm])
        return serve_slurm(invocation, ledger, problem);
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
    if (flags[FLAG_sbatch] && !flags[FLAG_slurm])
        fail("--sbatch needs --slurm");
    if (flags[FLAG_sweep_listen] && (!flags[FLAG_slurm] || flags[FLAG_server]))
        fail("--listen is for --slurm without a --server");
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
