/* What the commands that replay share. An analysis needs no more than this:
 *
 *     static int analyse(struct replaying *replaying, struct replayer *replayer)
 *     {
 *         replaying_run(replayer, REPLAY_TO_THE_END);
 *         ... print what the observer has gathered ...
 *         return 0;
 *     }
 *
 *     return replaying_start(&(struct replaying){.invocation = invocation, .body = analyse, .observers = &observer});
 */
#pragma once

#include "cli/flags.h"
#include "replay/replayer.h"
#include "replay/sandbox.h"

struct replaying {
    const struct invocation *invocation; /* its first operand is the recording, and its GC options apply */
    /* Runs in a sandbox (see there for what it may do), and returns the exit status. */
    int (*body)(struct replaying *replaying, struct replayer *replayer);
    void *context;
    struct observer *observers;
    bool prints;
    struct sandbox sandbox; /* only the descriptors are the command's to fill in */

    /* Filled in before the body runs. */
    const struct recording *recording;
    uint64_t at; /* the tick that --at names; REPLAY_TO_THE_END without it */
};

/* Returns the body's status or, having said why, EXIT_REPRISE_FAILED. */
int replaying_start(struct replaying *replaying);

/* As replayer_run, but exits with the message unless the outcome is REPLAY_SAME or REPLAY_PAUSED. */
enum replay_outcome replaying_run(struct replayer *replayer, uint64_t tick);
