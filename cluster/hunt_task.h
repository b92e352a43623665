/* One part of a hunt that is spread over nodes: a plain `reprise hunt` with a seed of its own, among the hunt's files.
 *
 * Its result is that hunt's JSON with `node`. `recording` and `passing` name what it has pushed, and the failure and
 * its story are left to that recording. If that hunt was refused, the result has `error` instead.
 *
 * A part of a suite has too much to say for one result. Each of its tests gets one like the above, and its own has
 * their number as `tests`. */
#pragma once

#include "cluster/network/peer.h"

/* Where the server keeps a part's result; given that in place of the hunt, where it keeps a test's. */
struct blob_id hunt_task_cell(const struct blob_id *hunt, uint64_t index);

/* `hunt` is the id of a blob that is a packed Hunt. It changes this process's directory and environment. */
bool hunt_task_run(struct peer *server, const struct blob_id *hunt, size_t index, size_t count, size_t jobs,
                   struct problem *problem);
