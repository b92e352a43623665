/* Splits a replay at the recording's portable checkpoints, and runs the stretches at once. */
#pragma once

#include "cli/replaying.h"

#include <jansson.h>

struct stretch_question {
    /* Runs in the sandbox, as a body of cli/replaying.h does, up to `end_tick`. Returns an object or an array. */
    json_t *(*answer)(struct replaying *replaying, struct replayer *replayer, uint64_t end_tick);
    struct observer *observers;
};

/* Whether --jobs asks for several. Says so if the recording cannot be split. */
bool stretches_are_wanted(const struct invocation *invocation);
/* The answers, in the order of the run. Exits with a message if a replay fails. A heap that the invocation chooses must
 * have room for every referent. */
json_t *stretches_ask(const struct invocation *invocation, struct stretch_question question);
