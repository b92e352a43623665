/* From what a recording received to where another of its group sent it, and the other way. */
#pragma once

#include "cli/flags.h"
#include "store/store.h"

struct group_place {
    struct recording_id_text recording; /* or empty, for the invocation's */
    uint64_t tick;
    uint32_t thread;
};

/* Takes the last receive, or send, up to `*place`: its thread's, or else any. Says what it found, and moves `*place`.
 */
bool other_end_find(const struct invocation *invocation, bool is_receive, struct group_place *place,
                    struct problem *problem);
