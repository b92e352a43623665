/* Serves the tasks, watches their results and the queue, and cancels. */
#include "cli/cluster/dispatching.h"

#include "base/buffer_items.h"
#include "base/waiting.h"
#include "cli/cluster/connecting.h"
#include "cli/output.h"
#include "cli/progress.h"

/* The queue is asked seldom, since all users of a cluster share its controller. */
static const double refresh_seconds = 0.5, queue_seconds = 5, farewell_seconds = 1;

void dispatching_check(const struct invocation *invocation)
{
    const char *const *flags = invocation->flags;
    if (flags[FLAG_sbatch] && !flags[FLAG_slurm])
        fail("--sbatch needs --slurm");
    if (flags[FLAG_sweep_listen] && (!flags[FLAG_slurm] || flags[FLAG_server]))
        fail("--listen is for --slurm without a --server");
    if (flags[FLAG_sweep_listen])
        connecting_endpoint(flags[FLAG_sweep_listen]);
    struct problem problem;
    for (size_t i = 0; i < invocation->given_count; i++)
        if (invocation->given[i].flag == FLAG_sbatch && !slurm_check_argument(invocation->given[i].value, &problem))
            fail("%s", problem.text);
}

void dispatching_prepare(struct dispatch *dispatch, const struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->given_count; i++)
        if (invocation->given[i].flag == FLAG_sbatch)
            BUFFER_PUSH(&dispatch->slurm.sbatch_arguments, const char *, invocation->given[i].value);
}

bool dispatching_serve(struct dispatch *dispatch, const struct invocation *invocation, struct store *store,
                       struct problem *problem)
{
    const char *listen = invocation->flags[FLAG_sweep_listen];
    dispatch->task_keys = keys_generate();
    struct server_options serving = {connecting_endpoint(listen ? listen : "tcp://*:0"),
                                     .allowed = &dispatch->task_keys.public, .keys = keys_generate()};
    if (!(dispatch->server = server_start(store, &serving, problem)))
        return false;
    dispatch->slurm.server = *server_endpoint(dispatch->server);
    dispatch->slurm.secret = &dispatch->task_keys.secret;
    return true;
}

void dispatching_announce(const struct dispatch *dispatch)
{
    const struct slurm_jobs *jobs = &dispatch->jobs;
    say("Slurm job %lu%s%s has %zu task%s", jobs->ids[jobs->count - 1], *jobs->cluster ? " on cluster " : "",
        jobs->cluster, jobs->tasks, jobs->tasks == 1 ? "" : "s");
}

static bool pass_time(const struct dispatch *dispatch, double seconds, struct problem *problem)
{
    return dispatch->server ? server_serve(dispatch->server, seconds, problem) : waiting_sleep(seconds, problem);
}

static bool await_results(struct dispatch *dispatch, struct problem *problem)
{
    for (double queue_asked = waiting_seconds(); !dispatch->is_done;) {
        bool have_ended = false;
        if (dispatch->jobs.count && waiting_seconds() > queue_asked + queue_seconds) {
            have_ended = !slurm_is_active(&dispatch->jobs);
            queue_asked = waiting_seconds();
        }
        if (!pass_time(dispatch, refresh_seconds, problem) || !dispatch->look(dispatch, have_ended, problem))
            return false;
    }
    return true;
}

bool dispatching_await(struct dispatch *dispatch, struct problem *problem)
{
    struct problem cancelling;
    bool done = await_results(dispatch, problem);
    /* The task that gave the last result ends by itself in that time, so that Slurm does not count it as cancelled. */
    if (done && dispatch->jobs.count)
        pass_time(dispatch, farewell_seconds, &cancelling);
    progress_end();
    if (!slurm_cancel(&dispatch->jobs, &cancelling))
        say("warning: %s", cancelling.text);
    return done;
}

void dispatching_end(struct dispatch *dispatch)
{
    if (dispatch->server)
        server_stop(dispatch->server);
    buffer_free(&dispatch->slurm.sbatch_arguments);
}
