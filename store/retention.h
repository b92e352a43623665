/* When a recording that is being made takes a checkpoint, and when it drops its oldest part. */
#pragma once

#include "store/store.h"

/* How much of its end to keep at least. With neither, all is kept for as long as the disk has room. */
struct retention_goal {
    uint64_t millis, bytes; /* the bytes are those of the events and of what the program read */
};

/* All zero, but for the goal, at the start. */
struct retention {
    struct retention_goal goal;
    struct buffer checkpoints; /* a Checkpoint * for each that is whole, the oldest first */
    struct buffer marks;       /* a uint64_t for each: `logged_bytes` at its instant */
    bool is_cut;
    uint64_t logged_bytes; /* ever, without checkpoints */
    uint64_t held_bytes;   /* now, with them */
};

void retention_add(struct retention *retention, const Checkpoint *checkpoint, uint64_t logged_bytes);
/* Gives a summary the checkpoints. They last until the next change. */
void retention_describe(const struct retention *retention, Summary *summary);
void retention_free(struct retention *retention);

/* `spare_bytes` is what the disk has above its reserve. */
bool retention_wants_checkpoint(const struct retention *retention, uint64_t millis, uint64_t spare_bytes);
/* Makes the recording begin at its next checkpoint, if it has one; and unless `must`, only if the goal allows that. */
bool retention_cut(struct retention *retention, uint64_t millis, bool must);
