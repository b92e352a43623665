/* The heap as a whole, for reading: its roots, the edges between objects, and its past. Nothing here collects.
 *
 * Walk it while the machine is paused, or from a callback outside a collection. A reader's visitor gets a root's slot
 * so that it can tell where the reference lies, and must not store into it. vm/gc/statistics.h has the sizes. */
#pragma once

#include "vm/gc/statistics.h"
#include "vm/inspect/values.h"

struct class_unit;
struct thread;

/* Called for slots that are not null, each once; may store a new address in the slot. */
typedef void (*root_visitor)(jref *slot, void *context);

static inline void root_visit(jref *slot, root_visitor visit, void *context)
{
    if (*slot)
        visit(slot, context);
}

/* Every root, in an order that depends on the execution alone. */
void roots_visit(root_visitor visit, void *context);
/* Those that are neither a thread's nor a class's. */
void roots_visit_global(root_visitor visit, void *context);
/* The others: a thread's, the mirrors and constants of a unit of classes, and references that are pending. */
void thread_visit_roots(struct thread *thread, root_visitor visit, void *context);
void class_unit_visit_roots(struct class_unit *unit, root_visitor visit, void *context);
void references_visit_roots(root_visitor visit, void *context);

/* A copy of each slot of an object that can hold a reference: null ones, a referent and a mirror's statics too. */
void heap_visit_slots(jref object, void (*visit)(jref *slot, void *context), void *context);

/* How many allocations were asked for so far; the same under every collector. */
uint64_t heap_allocation_count(void);
/* While observers hear `exhausted`: the message of the error that the allocation is about to end in. */
const char *heap_exhaustion_message(void);
/* Whether the collector follows a recording that another made. See vm/gc/script.h. */
bool heap_follows_script(void);

/* All zero unless the collector has HEAP_POOL_LIMIT pools. */
struct young_layout {
    size_t initial_bytes, most_bytes, empty_survivor_bytes;
    uint32_t occupied_survivor; /* 0 or 1 */
};

struct young_layout heap_young_layout(void);
