/* A recording is dropped in quarters of what it is to keep, so it holds up to a quarter more, and five checkpoints. */
#include "store/retention.h"

#include <stdlib.h>
#include <string.h>

enum { PARTS = 4 };

static size_t count_of(const struct retention *retention)
{
    return retention->checkpoints.length / sizeof(Checkpoint *);
}

static Checkpoint *checkpoint_at(const struct retention *retention, size_t index)
{
    return ((Checkpoint **)retention->checkpoints.data)[index];
}

static uint64_t bytes_since(const struct retention *retention, size_t index)
{
    return retention->logged_bytes - ((const uint64_t *)retention->marks.data)[index];
}

void retention_add(struct retention *retention, const Checkpoint *checkpoint, uint64_t logged_bytes)
{
    Checkpoint *copy = problem_require_memory(malloc(sizeof *copy));
    *copy = *checkpoint;
    buffer_append(&retention->checkpoints, &copy, sizeof(Checkpoint *));
    buffer_append(&retention->marks, &logged_bytes, sizeof logged_bytes);
}

void retention_describe(const struct retention *retention, Summary *summary)
{
    summary->checkpoints = (Checkpoint **)retention->checkpoints.data;
    summary->n_checkpoints = count_of(retention);
    summary->has_is_cut = summary->is_cut = retention->is_cut;
}

void retention_free(struct retention *retention)
{
    for (size_t i = 0; i < count_of(retention); i++)
        free(checkpoint_at(retention, i));
    buffer_free(&retention->checkpoints);
    buffer_free(&retention->marks);
}

bool retention_wants_checkpoint(const struct retention *retention, uint64_t millis, uint64_t spare_bytes)
{
    size_t count = count_of(retention);
    uint64_t bytes = count ? bytes_since(retention, count - 1) : retention->logged_bytes;
    uint64_t age = millis - (count ? checkpoint_at(retention, count - 1)->millis : 0);
    const struct retention_goal *goal = &retention->goal;
    bool has_half_of_room = retention->held_bytes > spare_bytes;
    return (goal->millis && age >= goal->millis / PARTS) || (goal->bytes && bytes >= goal->bytes / PARTS) ||
           (has_half_of_room && bytes >= (retention->held_bytes + spare_bytes) / (2 * PARTS));
}

static void remove_first(struct buffer *items, size_t item_bytes)
{
    items->length -= item_bytes;
    memmove(items->data, items->data + item_bytes, items->length);
}

bool retention_cut(struct retention *retention, uint64_t millis, bool must)
{
    size_t next = retention->is_cut;
    if (next >= count_of(retention))
        return false;
    const struct retention_goal *goal = &retention->goal;
    if (!must && !(goal->millis && millis - checkpoint_at(retention, next)->millis >= goal->millis) &&
        !(goal->bytes && bytes_since(retention, next) >= goal->bytes))
        return false;
    if (retention->is_cut) {
        free(checkpoint_at(retention, 0));
        remove_first(&retention->checkpoints, sizeof(Checkpoint *));
        remove_first(&retention->marks, sizeof(uint64_t));
    }
    return retention->is_cut = true;
}
