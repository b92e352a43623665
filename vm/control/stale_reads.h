/* Stale reads: the machine's memory always holds the latest store, and a read sees an older one only if the world says
 * so. That is an input like any other, so the machine needs no memory model, and a replay none either.
 *
 * While reads ask, each one performs WORLD_stale_read, and each store of a reference WORLD_keep_reference. Both are
 * quiet, so a recording has only the answers that change something. A hunt has its own probes ask, by selecting
 * PROBE_STALE_READS. */
#pragma once

#include "vm/inspect/values.h"

/* The result of WORLD_stale_read. Recordings hold these numbers. */
enum stale_kind {
    STALE_NONE,
    STALE_ONCE,
    /* This thread's later reads of the location see the same, with no further event. It ends any other such read. */
    STALE_LASTING,
    STALE_CATCHES_UP, /* ends that */
    STALE_FAILS,      /* a weak compare-and-set fails, though it finds what it expects */
};

/* The output that comes with STALE_ONCE and STALE_LASTING. */
struct stale_answer {
    int64_t offset;      /* in the holder; a copy asks again, until it has heard of each stale element */
    uint64_t value;      /* a reference is null, or the result of the WORLD_keep_reference that kept it */
    int64_t thread;      /* that made the first store which is missed */
    uint64_t store_tick; /* of that store */
};

/* WORLD_keep_reference answers with a place from 1 to this. A place holds until the recorded run's next collection. It
 * is no root in that run, so keeping changes nothing that a collector does; under another collector it is one. */
enum { STALE_REFERENCE_PLACES = 256 };

/* For a replay, which does not know what was probed: from now on all reads ask. Leaves no trace. */
void stale_reads_ask_everywhere(void);

/* For a run that is not recorded: stores what the lasting read sees, so that it goes on seeing that without a probe. */
void stale_reads_undo_store(jref holder);
