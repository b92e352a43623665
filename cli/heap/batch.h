/* A command that answers many questions about what it has worked out once. Each line of standard input is a JSON array
 * of its flags, and each answer a line of standard output: {"result": ...} or {"error": "..."}. */
#pragma once

#include "base/problem.h"
#include "cli/flags.h"

#include <jansson.h>

struct heap_batch {
    const struct invocation *invocation;
    flag_set flags; /* that a question may have */
    /* `question` has the invocation's operands. NULL with a problem. */
    json_t *(*answer)(struct heap_batch *batch, const struct invocation *question, struct problem *problem);
    void *context;
    uint64_t cache_seed; /* in a replay: tells this batch's results in the cache from another's */
};

/* Returns at the end of the input. Exits with a message at a line that is no such array. */
void batch_serve(struct heap_batch *batch);
