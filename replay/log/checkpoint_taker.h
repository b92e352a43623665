/* Takes portable checkpoints of a live run. A forked copy of the process saves the machine, so the program stands still
 * only for the fork. */
#pragma once

#include "store/writer.h"

struct checkpoint_taker;

/* `failed` is told, from any thread, why a checkpoint was not taken. */
struct checkpoint_taker *checkpoint_taker_create(struct writer *writer, void (*failed)(const char *reason));
/* For a paused machine that has no obstacle, when the writer wants one. */
void checkpoint_taker_take(struct checkpoint_taker *taker, const Checkpoint *checkpoint);
/* How long the last one took, or 0. */
uint64_t checkpoint_taker_millis(const struct checkpoint_taker *taker);
/* Gives up the one that is under way. */
void checkpoint_taker_free(struct checkpoint_taker *taker);
