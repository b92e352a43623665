/* Marking: sets MARKS for the reachable objects of a range, at once, in slices, or on several threads. */
#pragma once

#include "vm/gc/collector.h"
#include "vm/gc/object_model.h"

enum marker_option {
    MARK_CLEARS_SOFT = 1,
    MARK_PARALLEL = 2,
    MARK_UNLOADS = 4,
    MARK_COUNTS = 8, /* adds to LIVE_WORDS; not with MARK_PARALLEL */
};

/* The range's marks must be clear. Objects outside it count as live, and are not scanned. */
void marker_begin(struct extent range, unsigned options);

/* A slot_visitor that makes the object in the slot a starting point. */
void marker_add(jref *slot, void *context);
void marker_add_roots(void);
/* Does the same for the slots on the dirty cards of an old generation, and leaves them dirty. */
void marker_add_cards(struct extent old);
/* And for the roots of the classes that have turned out to live so far. */
void marker_add_live_classes(void);

/* Marks about so many bytes. True if nothing is left to do. */
bool marker_advance(size_t bytes);

/* Adds the roots, marks all that is left, and processes the references. Returns the bytes marked since marker_begin. */
size_t marker_finish(void);

/* Forgets what was left to do. */
void marker_abandon(void);

/* All of the above in one, for the whole heap. */
size_t marker_mark_heap(struct extent heap, const struct collection_request *request, bool parallel);
