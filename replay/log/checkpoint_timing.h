/* Keeps checkpoints out of the way of collections. One that runs while the copy is saving pays for every page that it
 * writes, which makes its pause several times as long. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zero is a run's start. Bytes count all that the run has allocated. */
struct checkpoint_timing {
    uint64_t collected_bytes, collected_millis; /* at the last collection */
    uint64_t period_bytes;                      /* between the last two */
    uint64_t due_millis;                        /* since when one has been due; whoever takes it clears this */
};

void checkpoint_timing_note_collection(struct checkpoint_timing *timing, uint64_t bytes, uint64_t millis);
/* For a checkpoint that is due and will take about `saving_millis`. It never waits more than a few times that. */
bool checkpoint_timing_waits(struct checkpoint_timing *timing, uint64_t bytes, uint64_t millis, uint64_t saving_millis);
