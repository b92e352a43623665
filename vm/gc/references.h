/* Soft, weak, final and phantom references, the same under every collector.
 *
 * No tracer discovers references. A table lists them in the order of their allocation, and is gone through once the
 * strongly reachable objects are known, so the order in which they become pending does not depend on the collector. */
#pragma once

#include "vm/gc/object_model.h"
#include "vm/inspect/heap.h"
#include "vm/observer.h"

/* What the references need from a collection in progress. */
struct tracer {
    /* Only references between these addresses are decided on. The tracer has kept the referents of all others. */
    uintptr_t start, end;
    /* Whether the object has been reached or is not being collected. If it has moved, the slot is updated. */
    bool (*survives)(jref *slot);
    /* Reaches the object and all that it leads to, with the referents that `follow` selects. Returns the bytes. */
    size_t (*keep)(jref *slot, unsigned follow);
    bool unloads; /* it began with model_begin_unloading */
    /* Optional: hears of each referent that has survived, in place of a contiguous generation's cards. */
    void (*remember)(jref *slot);
};

/* Before tracing with FOLLOW_KEPT: decides which references between the addresses keep their referents. */
void references_prepare(uintptr_t start, uintptr_t end, bool clear_soft);
/* The same for a tracer of all addresses that decides on only some references. */
void references_prepare_those(bool (*is_collected)(jref reference));
/* After it: clears referents, keeps what is to be finalized, and forgets dead references. */
void references_process(const struct tracer *tracer);

/* The table's own slots, for a collector that moves objects after references_process. */
void references_visit_table(slot_visitor visit, void *context);

/* For a heap that follows: clears the references as the collector of the recording did. */
void references_apply(const struct gc_effects *effects);
/* Hands what was cleared since the last call to the Reference Handler, and lists it in `effects` until the next. */
void references_publish(struct gc_effects *effects);

/* For the natives of java.lang.ref.Reference. Only references_wait_for_pending may collect. */
bool references_refers_to(jref reference, jref object);
void references_clear(jref reference);
bool references_have_pending(void);
jref references_take_pending(void);
void references_wait_for_pending(void);

/* Outside a collection: the pending list, and every reference that is not yet known to be dead. */
void references_visit_all(slot_visitor visit, void *context);
/* Numbers the references that this machine has had without gaps, even if it began at a portable checkpoint. */
uint64_t references_ordinal(uint64_t number);
