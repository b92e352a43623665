/* Instants of a recorded run, as users write them after --at. replay/snapshots/seeking.h goes there. */
#pragma once

#include "store/store.h"

enum instant_kind { INSTANT_TICK, INSTANT_THROW, INSTANT_END };

struct instant {
    enum instant_kind kind;
    uint64_t tick; /* REPLAY_TO_THE_END for the kinds that only a replay can place */
    /* A throw: of this class or a subclass, with or without its package; and which of them, from 1. */
    char class_name[256];
    uint64_t ordinal;
};

/* Takes a tick, 50%, +90s, 14:03:20, gc:N, throw:CLASS[:N], oom or end. A time is right to about a tenth of a second. A
 * time of day needs the time zone, which a sandbox has only if this was called before it began. */
bool instant_resolve(const char *when, const struct recording *recording, struct chunk_source *source,
                     struct instant *instant, struct problem *problem);

/* Turns times into ticks in one pass over the events. Start with {.reader.source = source}. */
struct instant_clock {
    struct event_reader reader;
    uint64_t before_tick, before_millis, after_tick, after_millis;
};

/* Times must not decrease from call to call, nor ticks. Both are false, with `problem` set, past the last event. */
bool instant_clock_tick(struct instant_clock *clock, long double millis, uint64_t *tick, struct problem *problem);
bool instant_clock_millis(struct instant_clock *clock, uint64_t tick, uint64_t *millis, struct problem *problem);
