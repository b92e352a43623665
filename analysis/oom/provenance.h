/* Where objects came from: for a sample of them, the stacks that allocated them and that stored them in others.
 *
 * It samples by bytes, and takes the first objects of each class besides, so that rare ones are not missed. An object
 * that a sampled one is stored in is followed from then on, which leads from a string's bytes up to the line that put
 * the string in a list. It hears of all allocations and stores only under PROBE_ALLOCATION and PROBE_WRITE_REFERENCE.
 */
#pragma once

#include "analysis/oom/call_stacks.h"
#include "analysis/oom/object_tracker.h"
#include "analysis/oom/retained_set.h"

struct provenance {
    struct observer observer; /* leads on to the tracker's, and that to `rest` */
    struct object_tracker tracker;
    struct call_stacks stacks;
    struct key_map allocations;  /* by class */
    struct key_map task_classes; /* by class: 1, or 2 if its objects are tasks */
    struct key_map releases;     /* by stack: how many of the objects that it stored have died */
    uint64_t random;
    int64_t bytes_to_sample;
    bool is_late; /* the caller's: the run is in its second half */
};

void provenance_create(struct provenance *provenance, struct observer *rest);
/* Forgets all, for another pass over the run. */
void provenance_clear(struct provenance *provenance);
/* The running thread's stack, joined to the one that submitted its task if that is known. */
uint32_t provenance_capture_stack(struct provenance *provenance);

/* Stacks; 0 where nothing was seen. */
struct object_origin {
    uint32_t allocated_at, stored_at;
    bool is_drained; /* objects that were stored there have been released since */
};

/* Of the suspect's objects that count in `measure`, and if possible of those from the second half of the run. What was
 * put into the pile counts most. The ownership must be of the machine as it is. */
struct object_origin provenance_origin(const struct provenance *provenance, const struct ownership *ownership,
                                       const struct suspects *suspects, const struct suspect *suspect,
                                       const struct retained_set *retained, enum measure measure);
