/* What a scheduler may ask between its questions. Nothing here collects. */
#pragma once

#include <stdint.h>

/* The ids of the runnable threads, as a question would have them now. scheduling_runnable_count says how many. */
const uint32_t *scheduling_runnable_ids(void);

/* A hash of where the current thread is, of its innermost frames' locals, and of the starts of the objects nearest to
 * hand. It is the same in every tier, and changes with nearly all that a loop counts its rounds in. */
uint64_t stack_fingerprint(void);
