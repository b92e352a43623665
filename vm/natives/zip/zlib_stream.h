/* What Inflater and Deflater share: zlib streams inside the machine, which Java knows by small numbers. */
#pragma once

#include "vm/inspect/values.h"

#include <zlib.h>

struct zlib_settings {
    bool deflates, is_bare; /* a bare stream has no header and no checksum */
    int level, strategy;
};

enum { ZLIB_BLOCK_LIMIT = 8 };

struct zlib_stream {
    z_stream z;
    struct zlib_settings settings;
    bool is_used; /* since it was made; or for an inflater, since it was reset */
    /* What zlib has allocated for it. The first is its state. */
    uint32_t block_count;
    struct zlib_block {
        char *start;
        size_t bytes;
    } blocks[ZLIB_BLOCK_LIMIT];
};

/* Returns zlib's status, and with Z_OK the stream. */
int zlib_stream_new(struct zlib_settings settings, struct zlib_stream **made);
void zlib_stream_free(struct zlib_stream *stream);
/* The handle of a new stream; or it throws. */
union value zlib_stream_open(struct zlib_settings settings);

struct archive;
/* In zlib_state.c. `*stream` may be NULL. */
void zlib_stream_transfer(struct archive *archive, struct zlib_stream **place);

/* NULL with InternalError pending for a number that is no open handle, which only reflection can supply. */
z_stream *zlib_stream_of(int64_t handle);

/* The bodies of the natives of these names, given zlib's function for the direction. */
union value zlib_stream_reset(int64_t handle, int (*reset)(z_stream *));
union value zlib_stream_end(int64_t handle);

/* A range of bytes in the arguments of a native method. Both forms take three slots. */
enum zlib_range {
    ZLIB_ARRAY,  /* byte[], offset, length; the library has checked the bounds */
    ZLIB_BUFFER, /* address, length */
};
enum { ZLIB_RANGE_SLOTS = 3 };

static inline uInt zlib_range_length(const union value *range)
{
    return (uInt)range[2].i;
}

/* Valid until anything collects. NULL with an exception pending for a bad address, and collects only then. */
Bytef *zlib_range_bytes(const union value *range, enum zlib_range form, bool write);

/* For arguments that are a handle and a range. */
union value zlib_stream_set_dictionary(const union value *args, enum zlib_range form,
                                       int (*set)(z_stream *, const Bytef *, uInt));

/* For arguments that are a handle, an input range and an output range: the stream, pointed at those ranges. NULL with
 * an exception pending. */
z_stream *zlib_stream_aim(const union value *args, enum zlib_range input, enum zlib_range output);

/* How much of those ranges a call of zlib went through. */
struct zlib_progress {
    int32_t consumed, produced;
};

struct zlib_progress zlib_stream_progress(const z_stream *stream, const union value *args);
/* The one long in which the library expects all that. */
union value zlib_progress_value(struct zlib_progress progress, bool finished, bool last_flag);

/* Throws for a status of zlib's: OutOfMemoryError for Z_MEM_ERROR, otherwise `class_name` with the stream's message. */
union value zlib_throw(const char *class_name, const z_stream *stream, int status);
