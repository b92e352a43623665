/* Waiting for work that other processes do: a sweep's or a hunt's, on Slurm or under another engine. */
#pragma once

#include "cli/flags.h"
#include "cluster/network/server.h"
#include "cluster/slurm.h"

/* Start with the first two set, and the rest zero. */
struct dispatch {
    /* Asked twice a second, and sets `is_done`. `have_ended`: Slurm has no task left, so nothing more will come. */
    bool (*look)(struct dispatch *dispatch, bool have_ended, struct problem *problem);
    void *context;
    bool is_done;

    struct slurm_options slurm;
    struct slurm_jobs jobs; /* none if another engine runs the tasks */
    struct server *server;  /* if this process is theirs */
    struct key_pair task_keys;
};

/* How to find out why tasks have ended without their results. */
#define DISPATCHING_ADVICE "To see why, add --sbatch=--output=FILE, with a path that the nodes can write"

/* Exits with a message if --sbatch or --listen is given in vain, or an --sbatch cannot be passed on. */
void dispatching_check(const struct invocation *invocation);
/* Fills in what --sbatch passes on. */
void dispatching_prepare(struct dispatch *dispatch, const struct invocation *invocation);
/* Makes this process the tasks' server. Its keys and theirs are made for the occasion, and kept nowhere. */
bool dispatching_serve(struct dispatch *dispatch, const struct invocation *invocation, struct store *store,
                       struct problem *problem);
/* Tells the user which job has been submitted. */
void dispatching_announce(const struct dispatch *dispatch);
/* Until it is done, fails or is interrupted. Then it cancels the tasks that are left. */
bool dispatching_await(struct dispatch *dispatch, struct problem *problem);
void dispatching_end(struct dispatch *dispatch);
