/* Follows chosen objects of the machine through collections, without keeping them alive, each with a record that starts
 * with its jref. */
#pragma once

#include "analysis/heap/heap_table.h"
#include "base/buffer_items.h"
#include "vm/observer.h"

struct object_tracker {
    struct observer observer; /* must be among the machine's */
    size_t record_bytes;
    /* During a collection, for each record in its range. It must not read the object. May be NULL. */
    void (*sifted)(struct object_tracker *tracker, void *record, bool survives);

    struct buffer records; /* in the order in which they were added */
    bool is_searched;
    struct heap_table places;
    /* Minor collections have the same range each time, and need not look again at what has left it. */
    uintptr_t last_start, last_end;
    size_t settled, unindexed;
};

/* object_tracker_find works only if `is_searched`. */
void object_tracker_create(struct object_tracker *tracker, size_t record_bytes, bool is_searched);
void object_tracker_clear(struct object_tracker *tracker);

/* The new record, all zero but for its jref. Earlier pointers to records are void. */
void *object_tracker_add(struct object_tracker *tracker, jref object);

/* NULL if it is not followed. */
static inline void *object_tracker_find(const struct object_tracker *tracker, jref object)
{
    size_t offset = *heap_table_at(&tracker->places, object) * tracker->record_bytes;
    uint8_t *record = offset < tracker->records.length ? tracker->records.data + offset : NULL;
    return record && *(jref *)record == object ? record : NULL;
}
