/* From a command line to a confined replayer. */
#include "cli/replaying.h"

#include "cli/launching.h"
#include "cli/opening.h"
#include "cli/output.h"
#include "replay/instant.h"

#include <inttypes.h>

static int run_body(struct chunk_source *source, void *context)
{
    struct replaying *replaying = context;
    struct buffer gc_options = launching_gc_options(replaying->invocation);
    struct replay_options options = {.gc_options = (const char *const *)gc_options.data,
                                     .gc_option_count = gc_options.length / sizeof(char *),
                                     .prints = replaying->prints,
                                     .observers = replaying->observers};
    struct replayer *replayer = replayer_create(replaying->recording, source, &options);
    int status = replaying->body(replaying, replayer);
    replayer_free(replayer);
    buffer_free(&gc_options);
    return output_finish(status);
}

int replaying_start(struct replaying *replaying)
{
    const struct invocation *invocation = replaying->invocation;
    struct store *store = opening_store(invocation);
    replaying->recording = opening_recording(invocation, 0);
    replaying->sandbox.body = run_body;
    replaying->sandbox.context = replaying;

    struct stored_chunks chunks = store_chunks(store, replaying->recording);
    const char *when = invocation->flags[FLAG_at] ? invocation->flags[FLAG_at] : "end";
    struct problem problem;
    int status;
    if (instant_resolve(when, replaying->recording, &chunks.source, &replaying->at, &problem) &&
        sandbox_run(store, replaying->recording, &replaying->sandbox, &status, &problem))
        return status;
    say("%s", problem.text);
    return EXIT_REPRISE_FAILED;
}

enum replay_outcome replaying_run(struct replayer *replayer, uint64_t tick)
{
    enum replay_outcome outcome = replayer_run(replayer, tick);
    if (outcome == REPLAY_OUT_OF_MEMORY)
        fail("this heap is too small for the recorded execution: it ran out at tick %" PRIu64 " of %" PRIu64,
             machine_tick(), replayer_recording(replayer)->summary->ticks);
    if (outcome != REPLAY_SAME && outcome != REPLAY_PAUSED)
        fail("%s", replayer_message(replayer));
    return outcome;
}
