/* A sweep or a hunt as Slurm job arrays. Slurm places the tasks and requeues them; each task is `reprise work`. */
#pragma once

#include "cluster/network/endpoint.h"
#include "cluster/sweep/result_table.h"

/* Slurm refuses a larger array unless it is configured otherwise. */
enum { SLURM_TASK_LIMIT = 1000 };

struct slurm_options {
    struct endpoint server;
    const struct key *secret;       /* of the tasks; NULL if the server needs none */
    struct buffer sbatch_arguments; /* const char * */
};

/* Each array waits for the one before it. All zero is none. */
struct slurm_jobs {
    char cluster[128]; /* empty for the local one. An id means nothing without it */
    unsigned long ids[2];
    size_t count;
    size_t tasks; /* of the last */
};

/* Whether sbatch may be given this argument of the user's. */
bool slurm_check_argument(const char *argument, struct problem *problem);
/* Adds an array of `reprise work WHAT ENDPOINT --part I/N`. `what` goes into a shell script as it is. */
bool slurm_submit(const struct slurm_options *options, const char *what, size_t tasks, struct slurm_jobs *jobs,
                  struct problem *problem);
/* The searches' array, if one is needed, and then the replays'. `tasks` may be 0, to leave the choice. After a failure
 * nothing is left in the queue. */
bool slurm_submit_sweep(const struct slurm_options *options, const struct result_table *results, size_t tasks,
                        struct slurm_jobs *jobs, struct problem *problem);
/* Whether a task is still waiting or running; true if that cannot be told. */
bool slurm_is_active(const struct slurm_jobs *jobs);
bool slurm_cancel(const struct slurm_jobs *jobs, struct problem *problem);
