/* Chunks: the pieces in which a recording's events are stored and sent, and the reader that takes them apart.
 *
 * Nothing here needs the store or makes a system call of its own, so a confined replay can use it. Nothing here trusts
 * the bytes that it is given. */
#pragma once

#include "base/problem.h"
#include "store/blob.h"
#include "store/event_codec.h"

enum {
    EVENT_BYTES_LIMIT = 256 << 20,                      /* of one event, or one blob */
    CHUNK_BYTES_LIMIT = EVENT_BYTES_LIMIT + (32 << 20), /* of a chunk with its blobs, and of a decoded event */
};

/* A chunk before compression. All zero is the empty chunk. */
struct plain_chunk {
    struct buffer events;   /* a frame for each Event */
    struct buffer blob_ids; /* a struct blob_id for each blob */
    struct buffer blobs;    /* a frame for each blob; an empty one stands for a blob that the store has */
};

void plain_chunk_free(struct plain_chunk *chunk);

/* Of an event, for coming back to it. */
struct event_position {
    uint64_t chunk, offset, previous_tick;
};

/* Where a recording's chunks come from. A parcel is a series of frames: the compressed events, the blob ids and, if
 * they were asked for, each compressed blob. */
struct chunk_source {
    /* Replaces the content of `parcel`. */
    bool (*fetch)(struct chunk_source *source, uint64_t index, bool with_blobs, struct buffer *parcel,
                  struct problem *problem);
    uint64_t chunk_count;
    /* Where it begins: all zero, unless it is cut. See store/window.h. */
    struct event_position first;
    uint64_t first_tick, first_millis;
};

/* Replaces the content of `into` with `plain`, compressed fast. */
void chunk_compress(struct span plain, struct buffer *into);
bool chunk_decompress(struct span packed, struct buffer *into);

/* A parcel, opened. All zero is none. */
struct open_chunk {
    struct buffer parcel, events;
    struct span blob_ids;
    struct buffer blob_spans; /* a struct span into `parcel` for each blob */
};

bool chunk_open(struct open_chunk *chunk, struct chunk_source *source, uint64_t index, bool with_blobs,
                struct problem *problem);
/* Replaces the content of `into` with one of the chunk's blobs. */
bool chunk_read_blob(const struct open_chunk *chunk, size_t index, struct buffer *into, struct problem *problem);
void chunk_close(struct open_chunk *chunk);

/* Start with {.source = ..., .with_blobs = ...}, and do not move it once it has read. */
struct event_reader {
    struct chunk_source *source;
    bool with_blobs;

    /* With its absolute tick, and of a known kind; valid until the next call. NULL before the first and after the last.
     */
    Event *event;
    struct event_position position;
    struct open_chunk chunk;

    uint64_t next_chunk;
    struct span unread;
    struct decoded_event decoded;
    size_t scratch_used, allowance;
    _Alignas(16) uint8_t scratch[2048]; /* holds a small event, which saves most of the time that malloc would take */
};

bool event_reader_next(struct event_reader *reader, struct problem *problem);
/* Reads the event at a position that a reader of the same recording had. */
bool event_reader_seek(struct event_reader *reader, struct event_position position, struct problem *problem);
void event_reader_free(struct event_reader *reader);
