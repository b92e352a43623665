/* A weak table in the host's memory, which collections sift and update. */
#include "analysis/memory/follower.h"

#include "replay/events.h"

#include <string.h>
#include <sys/param.h>

static jref *record_at(const struct follower *follower, size_t place)
{
    return (jref *)(follower->records.data + place * follower->record_bytes);
}

static size_t record_count(const struct follower *follower)
{
    return follower->records.length / follower->record_bytes;
}

static bool is_in_range(const struct follower *follower, size_t place)
{
    return (uintptr_t)object_at(*record_at(follower, place)) - follower->last_start <
           follower->last_end - follower->last_start;
}

static void sift(struct observer *observer, uintptr_t start, uintptr_t end, bool (*survives)(jref *slot))
{
    struct follower *follower = OWNER(observer, struct follower, observer);
    if (start != follower->last_start || end != follower->last_end)
        follower->settled = 0;
    follower->last_start = start;
    follower->last_end = end;
    size_t count = record_count(follower);
    while (follower->settled < count && !is_in_range(follower, follower->settled))
        follower->settled++;
    size_t kept = follower->settled;
    follower->unindexed = MIN(follower->unindexed, kept);
    for (size_t place = kept; place < count; place++) {
        jref *record = record_at(follower, place);
        if (is_in_range(follower, place)) {
            bool lives = survives(record);
            if (follower->sifted)
                follower->sifted(follower, record, lives);
            if (!lives)
                continue;
        }
        memmove(record_at(follower, kept++), record, follower->record_bytes);
    }
    follower->records.length = kept * follower->record_bytes;
}

static void relocate(struct observer *observer, void (*visit)(jref *slot, void *context), void *context)
{
    struct follower *follower = OWNER(observer, struct follower, observer);
    for (size_t place = follower->settled, count = record_count(follower); place < count; place++)
        visit(record_at(follower, place), context);
}

static void index_again(struct observer *observer, const struct gc_event *event)
{
    (void)event;
    struct follower *follower = OWNER(observer, struct follower, observer);
    for (size_t place = follower->unindexed, count = record_count(follower); place < count; place++)
        *heap_table_at(&follower->places, *record_at(follower, place)) = place;
    follower->unindexed = SIZE_MAX;
}

void follower_create(struct follower *follower, size_t record_bytes, bool is_searched)
{
    *follower = (struct follower){
        .observer = {.sifting = sift, .relocating = relocate, .collected = is_searched ? index_again : NULL},
        .record_bytes = record_bytes,
        .is_searched = is_searched};
    if (is_searched)
        heap_table_create(&follower->places);
}

void follower_clear(struct follower *follower)
{
    buffer_free(&follower->records);
    follower->settled = follower->unindexed = 0;
}

void *follower_add(struct follower *follower, jref object)
{
    if (follower->is_searched)
        *heap_table_at(&follower->places, object) = record_count(follower);
    jref *record = memset(buffer_extend(&follower->records, follower->record_bytes), 0, follower->record_bytes);
    *record = object;
    return record;
}
