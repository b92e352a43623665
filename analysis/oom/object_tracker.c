/* A weak table in the host's memory, which collections sift and update. */
#include "analysis/oom/object_tracker.h"

#include "replay/log/events.h"

#include <string.h>
#include <sys/param.h>

static jref *record_at(const struct object_tracker *tracker, size_t place)
{
    return (jref *)(tracker->records.data + place * tracker->record_bytes);
}

static size_t record_count(const struct object_tracker *tracker)
{
    return tracker->records.length / tracker->record_bytes;
}

static bool is_in_range(const struct object_tracker *tracker, size_t place)
{
    return (uintptr_t)object_at(*record_at(tracker, place)) - tracker->last_start <
           tracker->last_end - tracker->last_start;
}

static void sift(struct observer *observer, uintptr_t start, uintptr_t end, bool (*survives)(jref *slot))
{
    struct object_tracker *tracker = OWNER(observer, struct object_tracker, observer);
    if (start != tracker->last_start || end != tracker->last_end)
        tracker->settled = 0;
    tracker->last_start = start;
    tracker->last_end = end;
    size_t count = record_count(tracker);
    while (tracker->settled < count && !is_in_range(tracker, tracker->settled))
        tracker->settled++;
    size_t kept = tracker->settled;
    tracker->unindexed = MIN(tracker->unindexed, kept);
    for (size_t place = kept; place < count; place++) {
        jref *record = record_at(tracker, place);
        if (is_in_range(tracker, place)) {
            bool lives = survives(record);
            if (tracker->sifted)
                tracker->sifted(tracker, record, lives);
            if (!lives)
                continue;
        }
        memmove(record_at(tracker, kept++), record, tracker->record_bytes);
    }
    tracker->records.length = kept * tracker->record_bytes;
}

static void relocate(struct observer *observer, void (*visit)(jref *slot, void *context), void *context)
{
    struct object_tracker *tracker = OWNER(observer, struct object_tracker, observer);
    for (size_t place = tracker->settled, count = record_count(tracker); place < count; place++)
        visit(record_at(tracker, place), context);
}

static void index_again(struct observer *observer, const struct gc_event *event)
{
    (void)event;
    struct object_tracker *tracker = OWNER(observer, struct object_tracker, observer);
    for (size_t place = tracker->unindexed, count = record_count(tracker); place < count; place++)
        *heap_table_at(&tracker->places, *record_at(tracker, place)) = place;
    tracker->unindexed = SIZE_MAX;
}

void object_tracker_create(struct object_tracker *tracker, size_t record_bytes, bool is_searched)
{
    *tracker = (struct object_tracker){
        .observer = {.sifting = sift, .relocating = relocate, .collected = is_searched ? index_again : NULL},
        .record_bytes = record_bytes,
        .is_searched = is_searched};
    if (is_searched)
        heap_table_create(&tracker->places);
}

void object_tracker_clear(struct object_tracker *tracker)
{
    buffer_free(&tracker->records);
    tracker->settled = tracker->unindexed = 0;
}

void *object_tracker_add(struct object_tracker *tracker, jref object)
{
    if (tracker->is_searched)
        *heap_table_at(&tracker->places, object) = record_count(tracker);
    jref *record = memset(buffer_extend(&tracker->records, tracker->record_bytes), 0, tracker->record_bytes);
    *record = object;
    return record;
}
