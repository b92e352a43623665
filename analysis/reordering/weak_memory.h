/* Runs the memory model beside the machine, and gives the machine its stale reads: see vm/control/stale_reads.h. */
#pragma once

#include "analysis/reordering/accessor.h"
#include "vm/observer.h"
#include "vm/world/world.h"

enum stale_manner {
    MANNER_ONCE,
    MANNER_LASTING, /* as if a compiler had moved the read out of a loop; it holds until the thread synchronises */
    /* Half of a long or a double misses one store more than the other. */
    MANNER_LOW_HALF,
    MANNER_HIGH_HALF,
    MANNER_COUNT,
};

/* An answer to `choose`, which misses the latest so many stores. A manner that the read rules out counts as once. */
static inline uint32_t weak_memory_choice(uint32_t missed, enum stale_manner manner)
{
    return 1 + (missed - 1) * MANNER_COUNT + manner;
}

/* The least that it takes to make a read stale in the same way. */
enum stale_cause { CAUSE_X86, CAUSE_WEAKER_PROCESSOR, CAUSE_COMPILER, CAUSE_NARROW_JVM };

/* A read that is about to be stale. */
struct stale_read {
    const struct access *access; /* of one value */
    enum stale_manner manner;
    enum stale_cause cause;              /* only if the options ask for it */
    union value seen, stored;            /* the second by `missed` */
    const struct model_store *missed;    /* the first that it misses */
    const struct model_store *overtaker; /* see model_overtaker; or NULL */
};

struct weak_memory_options {
    bool (*is_subject)(const struct class *class);
    /* For a read at a site, or a weak compare-and-set that would succeed: a number below `bound`, 0 for nothing. */
    uint32_t (*choose)(bool is_update, uint64_t site, uint32_t bound);
    int64_t (*nanos)(void);
    bool finds_causes;
};

/* Select these probes with this filter. */
enum {
    WEAK_MEMORY_PROBES =
        PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE | PROBE_MONITORS | PROBE_CALL | PROBE_STALE_READS
};
bool weak_memory_probe_filter(enum probe_kind kind, const struct method *method, const struct field *field,
                              const struct method *callee);

/* Starts afresh: all that has happened so far is visible to all. Attach the observer. */
struct observer *weak_memory_begin(const struct weak_memory_options *options);
/* For WORLD_stale_read and WORLD_keep_reference. Returns how often in a row a lasting read has now been repeated. */
uint64_t weak_memory_answer(struct world_call *call);
/* While observers hear of it as `missing`. */
const struct stale_read *weak_memory_last_read(void);

/* For a run that is to go on without probes. If a read lasts, its value is put back into memory where that can be done,
 * and the result is true: from then on the run shows only whether it ends, and cannot be recorded. */
bool weak_memory_abandon(void);
