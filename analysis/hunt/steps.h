/* Puts into words what a thread is about to do, as a step of a failure's cause. */
#pragma once

#include "vm/inspect/threads.h"
#include "vm/world/world.h"

#include <jansson.h>

struct pending_step {
    json_t *json; /* the caller's; NULL if the thread has no frames */
    uint32_t thread;
    uint64_t field; /* the key of the one that it accesses, or 0 */
};

/* The thread is at a stop; or, if it `resumes`, is in a call or at a lock from which it has been woken. */
struct pending_step steps_describe_next(const struct thread *thread, bool resumes);
/* Of the current thread. */
json_t *steps_describe_throw(jref exception);
/* What the innermost frame of the user's own code does. NULL if there is none. */
json_t *steps_describe_own_call(const struct thread *thread);

bool steps_uses_descriptors(enum world_operation operation);
