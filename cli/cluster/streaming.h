/* record --push: a process of its own, `reprise push --follow`, sends the recording while it is made. So the network
 * never holds up the program, and what was committed is sent even if the recorder is killed. */
#pragma once

#include "cli/flags.h"
#include "store/store.h"

#include <sys/types.h>

/* Each of these does nothing without --push. */

/* Before the program runs: exits with a message unless the server answers. */
void streaming_check(const struct invocation *invocation);
pid_t streaming_start(const struct invocation *invocation, const struct recording_key *key);
/* After the last commit: waits until the rest is sent, or warns that it is not. */
void streaming_finish(const struct invocation *invocation, pid_t sender, const struct recording_key *key);
