/* Exactly how much is alive throughout a run, found without collecting more often. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An instant at which a collection could have been made. */
struct lifetime_point {
    uint64_t tick, allocated_bytes;
    double allocation_area;             /* as in vm/gc/costs.h */
    uint64_t live_bytes, waiting_bytes; /* the second are about to be allocated */
    uint64_t collection_nanos;          /* what marking and compacting would have cost there */
};

struct lifetimes {
    const struct lifetime_point *points; /* in order; the last is the end of the run */
    size_t point_count;
    uint64_t unstored_bytes; /* of small objects to which no field or element ever referred */
};

/* Before machine_create, for a heap whose collector is markcompact. */
void lifetimes_trace(void);
/* When the machine will run no more. */
struct lifetimes lifetimes_finish(void);

/* The heap's side: once it is created, when the allocation buffer has been retired, and before each collection. */
void lifetimes_create(void);
void lifetimes_note_refill(size_t waiting_bytes);
void lifetimes_settle(void);
bool lifetimes_are_traced(void);
