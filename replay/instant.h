/* Instants of a recorded run, as users write them after --at. */
#pragma once

#include "store/store.h"

/* Turns a tick, 50%, +90s, 14:03:20, gc:N or end into a tick; `end` is REPLAY_TO_THE_END. A time is right to about a
 * tenth of a second. It needs the time zone, so call it outside a sandbox. */
bool instant_resolve(const char *when, const struct recording *recording, struct chunk_source *source, uint64_t *tick,
                     struct problem *problem);
