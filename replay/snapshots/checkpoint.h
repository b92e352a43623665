/* A paused replay: a snapshot of the machine, and the replayer's place in the recording. All work inside a sandbox. */
#pragma once

#include "replay/log/replayer.h"

struct checkpoint;

/* In this process's memory. Unlike a file, one may be taken while the machine is paused in an observer's callback. */
struct checkpoint *checkpoint_save(const struct replayer *replayer);
bool checkpoint_restore(struct checkpoint *checkpoint, struct replayer *replayer, struct problem *problem);
/* Takes NULL. */
void checkpoint_free(struct checkpoint *checkpoint);

/* In a file, which is valid for one build and one recording. `file_name` is for messages. After a failure to read there
 * is no machine. */
bool checkpoint_write(const struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem);
bool checkpoint_read(struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem);

/* Reads the one that cache.h has for this tick, and drops it from there if that fails. */
bool checkpoint_read_cached(struct replayer *replayer, uint64_t tick);
