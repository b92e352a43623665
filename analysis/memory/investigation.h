/* Replays a run up to its first OutOfMemoryError, or to an instant, and gathers on the way what a diagnosis needs. It
 * runs inside the sandbox, and a process has one. */
#pragma once

#include "analysis/memory/more_heap.h"
#include "replay/instant.h"
#include "replay/replayer.h"

/* They must be among the replayer's. */
struct observer *investigation_observers(void);

/* Whether the recording says that an allocation failed; only then can there be a trial. Call it first; it needs no
 * replay. */
bool investigation_finds_failure(struct chunk_source *source);

/* Stores the report, unless the outcome is a failure or the run has no such throw. `at` may be NULL. Of `trial`, the
 * caller sets the source, the host and the bounds. */
enum replay_outcome investigation_run(struct replayer *replayer, const struct instant *at, struct more_heap *trial,
                                      json_t **report);
