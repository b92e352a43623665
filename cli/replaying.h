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
#include "replay/log/instant.h"
#include "replay/log/replayer.h"
#include "replay/sandbox/sandbox.h"

#define REPLAYING_FROM_AT UINT64_MAX

struct replaying {
    const struct invocation *invocation; /* its first operand is the recording, and its GC options apply */
    /* Runs in a sandbox (see there for what it may do), and returns the exit status. */
    int (*body)(struct replaying *replaying, struct replayer *replayer);
    void *context;
    struct observer *observers;
    bool prints;
    bool is_auxiliary;    /* the user did not ask about the run */
    bool may_skip_boot;   /* the body neither stops in the boot nor observes it */
    bool holds_referents; /* until the recording clears them, which spares another heap its first replay */
    bool
        remembers; /* the body's only result is its standard output, which the same question then gets from the cache */
    /* The body needs nothing before this tick, or REPLAYING_FROM_AT; so the replay may begin at a portable checkpoint.
     */
    uint64_t needed_from;
    struct sandbox sandbox; /* only the descriptors are the command's to fill in */

    /* Filled in before the body runs. */
    const struct recording *recording;
    struct instant at; /* what --at names; the end without it */
    struct chunk_source *source;
};

/* Returns the body's status or, having said why, EXIT_REPRISE_FAILED. */
int replaying_start(struct replaying *replaying);

/* Of replay, between two checkpoints that are kept. */
double replaying_checkpoint_seconds(void);

/* A hash of the command line and of the recording's length, for keys in its cache. */
uint64_t replaying_question_key(const struct replaying *replaying);

/* As replayer_run, but exits with the message unless the outcome is REPLAY_SAME or REPLAY_PAUSED. */
enum replay_outcome replaying_run(struct replayer *replayer, uint64_t tick);

/* The same for seeking_reach, which see; it also exits if the run has no such throw. A command with --at needs just
 * replaying_reach(replayer, &replaying->at), as the first thing that runs the replayer. */
enum replay_outcome replaying_reach(struct replayer *replayer, const struct instant *instant);
/* Exits as replaying_run does, for an outcome of replay/snapshots/seeking.h. */
enum replay_outcome replaying_check(const struct replayer *replayer, enum replay_outcome outcome);
