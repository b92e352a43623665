/* Replays a run up to its first OutOfMemoryError, or to an instant, and gathers on the way what a diagnosis needs. It
 * runs inside the sandbox, and a process has one. */
#pragma once

#include "analysis/oom/more_heap.h"
#include "replay/log/instant.h"
#include "replay/log/replayer.h"

/* They must be among the replayer's. */
struct observer *investigation_observers(void);

/* Call it first; it needs no replay. Returns the tick of the first allocation that failed, or 0: only with one can
 * there be a trial. */
uint64_t investigation_read_log(struct chunk_source *source);

/* Stores the report, unless the outcome is a failure or the run has no such throw. `at` may be NULL. Of `trial`, the
 * caller sets the source, the host and the bounds. */
enum replay_outcome investigation_run(struct replayer *replayer, const struct instant *at, struct more_heap *trial,
                                      json_t **report);
