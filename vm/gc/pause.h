/* A pause from its beginning to its end: its event, its modelled cost, its lines in the log and the totals. */
#pragma once

#include "vm/gc/collector.h"
#include "vm/gc/costs.h"
#include "vm/gc/heap.h"
#include "vm/observer.h"

/* For predictions that have nothing to go by. */
enum { USUAL_OBJECT_BYTES = 32, USUAL_BYTES_A_REFERENCE = 24 };

/* Tracers add to these, and collectors fill in the event's decisions. */
extern struct gc_event pause_event;
extern struct gc_work pause_work;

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

/* What the running pause has cost. */
uint64_t pause_nanos_so_far(void);

/* The stretches of memory that a trace has visited of late, as a cache would keep them. Starts as zeros. */
enum { STRETCH_REFS = 1024 / OBJECT_ALIGNMENT, RECENT_STRETCHES = 256 };
struct recent_stretches {
    jref numbers[RECENT_STRETCHES];
};

/* Whether the object lies in none of them; from now on it does. */
static inline bool pause_is_scattered(struct recent_stretches *recent, jref object)
{
    jref number = object / STRETCH_REFS, *kept = &recent->numbers[number % RECENT_STRETCHES];
    bool is_new = *kept != number;
    *kept = number;
    return is_new;
}

/* Whether going from one to the other is likely to miss the cache. */
static inline bool pause_are_far(jref a, jref b)
{
    enum { PAGE_REFS = PAGE_BYTES / OBJECT_ALIGNMENT };
    return a - b + PAGE_REFS > 2 * PAGE_REFS;
}

/* Whether a marking is likely to miss the cache at what this slot refers to. `last` is what the slot before it in the
 * same object referred to, or 0; so the answer does not depend on the order of the objects. */
static inline bool pause_leads_far(const jref *slot, jref *last)
{
    bool is_far_from_slot = pause_are_far(*slot, ref_to(slot)), is_far_from_last = pause_are_far(*slot, *last);
    *last = *slot;
    return is_far_from_slot & is_far_from_last; /* without a branch, which could not be predicted */
}

/* The number of the running pause, or else of the next. */
uint64_t pause_number(void);

/* Outside a pause: so many of the bytes that the last one left in use have been freed. Without this they would be taken
 * off what the program has allocated. */
void pause_note_freed(size_t bytes);

/* How much of the largest possible heap the last pause left unused. */
size_t pause_free_bytes(void);

/* Notes the pools' initial sizes. */
void pause_create(void);
