/* Which call of the user's own code set a thread going, through any chain of wakes: by locks, queues, futures, pipes
 * and sockets. It tells what a server's thread works for, though none of the user's frames is on its stack. */
#pragma once

#include "vm/observer.h"

#include <jansson.h>

/* Forgets all. The observer follows one trial. */
struct observer *errands_follow(void);
/* A step, as steps.h has them. NULL if the chain begins at a timer, or before the trial. */
json_t *errands_of(uint32_t thread);
