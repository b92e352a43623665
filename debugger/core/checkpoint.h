/* Copies of a paused replay in this process's memory. Copies share the pages that they have in common.
 *
 * Unlike a snapshot on disk, one may be taken while the machine is paused inside an observer's callback. */
#pragma once

#include "replay/log/replayer.h"

struct checkpoint;

/* Both take time in proportion to the machine's memory. */
struct checkpoint *checkpoint_save(const struct replayer *replayer);
bool checkpoint_restore(struct checkpoint *checkpoint, struct replayer *replayer, struct problem *problem);

/* Takes NULL. */
void checkpoint_free(struct checkpoint *checkpoint);

/* Of all checkpoints together. */
uint64_t checkpoint_bytes(void);
