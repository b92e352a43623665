/* What a diagnosis is made from. */
#pragma once

#include "analysis/oom/more_heap.h"
#include "analysis/oom/observations.h"

enum area { AREA_NONE, AREA_HEAP, AREA_METASPACE, AREA_DIRECT, AREA_THREADS, AREA_NATIVE, AREA_DESCRIPTORS };

enum { FRAMES_REPORTED = 12 };

struct evidence {
    const struct ownership *ownership;
    const struct history *history;         /* its last census is the ownership's */
    enum area area;                        /* that ran out; AREA_NONE if none is known to have */
    const char *message;                   /* of the error, or NULL */
    uint32_t thread;                       /* that failed: its place in the graph, from 1; or 0 */
    uint64_t limit_bytes, requested_bytes; /* -Xmx, and the allocation that failed; 0 if they are not known */
    struct observations *seen;             /* NULL for a dump */
    struct more_heap *trial;               /* NULL if there can be none */
    void (*run_on)(void); /* replays the rest of the recording for its reads; NULL if there is no rest */
};
