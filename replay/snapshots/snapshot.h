/* A paused replay in a file: the machine's memory and the replayer's place. It is a cache, valid for one build and one
 * recording. Both functions work inside a sandbox. `file_name` is for messages. */
#pragma once

#include "replay/log/replayer.h"

/* Differs between any two builds. */
uint64_t snapshot_build(void);

bool snapshot_save(const struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem);

/* Replaces the machine. After a failure there is none. */
bool snapshot_restore(struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem);
