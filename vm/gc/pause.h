/* A pause from its beginning to its end: its event, its modelled cost, its lines in the log and the totals. */
#pragma once

#include "vm/gc/collector.h"
#include "vm/observer.h"

/* What the cost model charges for, beside the bytes copied and marked. */
struct pause_work {
    uint64_t copied_bytes, marked_bytes, compacted_bytes, swept_bytes;
    uint64_t scanned_bytes; /* whose slots were looked at, outside a trace */
};

/* Tracers add to these, and collectors fill in the event's decisions. */
extern struct gc_event pause_event;
extern struct pause_work pause_work;

/* `title` and `cause` are in HotSpot's words; `reason` says why the collector chose this scope. */
void pause_begin(enum gc_scope scope, const char *title, const char *cause, const char *reason);
void pause_end(void);

/* The same for a pause of the concurrent cycle that is running. */
void pause_begin_in_cycle(enum gc_scope scope, const char *title, const char *cause, const char *reason);
/* For a collector that counts cycles: the running pause ends one, which took so long. */
void pause_ends_cycle(uint64_t nanos);

/* Begins a pause of the whole heap, for a collector that has no other kind. */
void pause_begin_full(const struct collection_request *request);

/* The cost model takes this pause to be shared by two threads, however many there are. */
void pause_is_parallel(void);

/* Outside a pause: books pause_work as concurrent, and returns its cost. */
uint64_t pause_book_concurrent_work(void);

/* Modelled times: what the running pause has cost, and what the program has. */
uint64_t pause_nanos_so_far(void);
uint64_t pause_program_nanos(void);

/* The number of the running pause, or else of the next. */
uint64_t pause_number(void);

/* What the cost model charges for some work. */
uint64_t pause_cost_of(struct pause_work work);

/* How much of the largest possible heap the last pause left unused. */
size_t pause_free_bytes(void);

/* Notes the pools' initial sizes. */
void pause_create(void);
