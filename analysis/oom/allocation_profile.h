/* Follows every object of a run from its birth to the collection that frees it. It runs inside the sandbox, and a
 * process has one. */
#pragma once

#include "analysis/oom/call_stacks.h"
#include "replay/log/replayer.h"

#include <stdio.h>

struct allocation_profile_options {
    uint32_t depth;           /* of the stacks that tell sites apart; at most CALL_STACK_LIMIT */
    FILE *lifetimes;          /* gets a CSV row for each object; or NULL */
    uint64_t precision_bytes; /* how often to look for dead objects between collections; 0 for never */
};

/* They must be among the replayer's. */
struct observer *allocation_profile_observers(void);

/* Before any other run. The replay may then go anywhere. */
enum replay_outcome allocation_profile_begin(struct replayer *replayer,
                                             const struct allocation_profile_options *options);
/* Runs again from the start to where the replay is now. */
enum replay_outcome allocation_profile_run(struct replayer *replayer);

/* The objects that no collection has freed, as a histogram's rows. */
json_t *allocation_profile_histogram(size_t limit);
/* A row for each class and stack, the most bytes first. Also completes the lifetimes. */
json_t *allocation_profile_rows(void);
