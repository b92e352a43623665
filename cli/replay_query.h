/* For a command that goes on after a replay: asks the confined replay one question, and gets JSON back. */
#pragma once

#include "cli/replaying.h"
#include "store/store.h"

#include <jansson.h>

struct question {
    /* Runs in the sandbox, as a body of cli/replaying.h does. Returns an object or an array. */
    json_t *(*answer)(struct replayer *replayer, void *context);
    void *context;
    struct observer *observers;
};

/* Of the invocation only the store counts. Exits with a message if the replay fails. The caller owns the answer. */
json_t *replay_query(const struct invocation *invocation, const struct recording_key *recording,
                     struct question question);
