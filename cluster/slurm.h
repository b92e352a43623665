/* A sweep as Slurm job arrays. Slurm places the tasks and requeues them; each task is `reprise work`. */
#pragma once

#include "cluster/endpoint.h"
#include "cluster/ledger.h"

/* Slurm refuses a larger array unless it is configured otherwise. */
enum { SLURM_TASK_LIMIT = 1000 };

struct slurm_options {
    struct endpoint server;
    const struct key *secret; /* of the tasks; NULL if the server needs none */
    size_t tasks;             /* 0 to choose */
    const char *const *sbatch_arguments;
    size_t sbatch_argument_count;
};

/* The searches' array, if there is one, and then the replays', which waits for it. */
struct slurm_jobs {
    unsigned long ids[2];
    size_t count;
    size_t tasks; /* of the replays */
};

/* After a failure nothing is left in the queue. */
bool slurm_submit(const struct ledger *ledger, const struct slurm_options *options, struct slurm_jobs *jobs,
                  struct problem *problem);
/* Whether a task is still waiting or running; true if that cannot be told. */
bool slurm_is_active(const struct slurm_jobs *jobs);
bool slurm_cancel(const struct slurm_jobs *jobs, struct problem *problem);
