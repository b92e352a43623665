/* Jobs that each run in a fork of this process, and so start from its machine as it is. They answer in JSON. */
#pragma once

#include "store/store.h"

#include <jansson.h>

/* Start with the first two set, and the rest zero. */
struct forks {
    struct store *store; /* a job may use it after store_reopen */
    int stopping_signal; /* what a job gets once its time is up, or base/waiting.h says that this process is to end */
    struct buffer running;
    double seconds, cpu_seconds; /* of the jobs that have ended */
};

struct fork_result {
    void *context;
    json_t *messages;  /* all that the job told, however it ended; the caller owns them */
    bool was_stopped;  /* by the stopping signal */
    char trouble[120]; /* empty if the job returned */
};

/* `seconds` may be INFINITY. The job dies with this process. */
bool forks_start(struct forks *forks, void (*body)(void *context), void *context, double seconds,
                 struct problem *problem);
size_t forks_count(const struct forks *forks);
/* Waits for one to end, but for less than a second. False if none has. */
bool forks_await(struct forks *forks, struct fork_result *result);

/* For a job. Takes the message over. */
void forks_tell(json_t *message);
