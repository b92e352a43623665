/* zlib streams inside the machine, and the natives that are the same for both directions. */
#include "vm/natives/zip/zlib_stream.h"

#include "vm/archive.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/offheap/offheap.h"

/* A deflater takes 256 KB, and programs leave thousands for the cleaner, so they have an arena to themselves. */
static struct pool memory MACHINE_STATE = POOL_OVER(ARENA_ZLIB_START, ARENA_ZLIB_SIZE);
/* By handle - 1; NULL where the handle is in `spare_handles`. */
static VECTOR(struct zlib_stream *) streams MACHINE_STATE;
static VECTOR(uint32_t) spare_handles MACHINE_STATE;

enum { MEMORY_LEVEL = 8 };

static void *allocate(void *owner, uInt count, uInt size)
{
    struct zlib_stream *stream = owner;
    void *block = stream->block_count < ZLIB_BLOCK_LIMIT ? pool_allocate(&memory, (size_t)count * size) : NULL;
    if (!block)
        return NULL;
    stream->blocks[stream->block_count++] = (struct zlib_block){block, (size_t)count * size};
    OBSERVE(offheap_changed, OFFHEAP_ZLIB, (int64_t)block, (size_t)count * size);
    return block;
}

/* zlib frees nothing before a stream's end. */
static void release(void *owner, void *block)
{
    (void)owner;
    OBSERVE(offheap_changed, OFFHEAP_ZLIB, (int64_t)block, 0);
    pool_free(&memory, block);
}

int zlib_stream_new(struct zlib_settings settings, struct zlib_stream **made)
{
    struct zlib_stream *stream = *made = pool_allocate(&memory, sizeof *stream);
    if (!stream)
        return Z_MEM_ERROR;
    *stream = (struct zlib_stream){{.zalloc = allocate, .zfree = release, .opaque = stream}, .settings = settings};
    int window_bits = settings.is_bare ? -MAX_WBITS : MAX_WBITS;
    int status = settings.deflates ? deflateInit2(&stream->z, settings.level, Z_DEFLATED, window_bits, MEMORY_LEVEL,
                                                  settings.strategy)
                                   : inflateInit2(&stream->z, window_bits);
    if (status != Z_OK)
        pool_free(&memory, stream);
    return status;
}

void zlib_stream_free(struct zlib_stream *stream)
{
    (stream->settings.deflates ? deflateEnd : inflateEnd)(&stream->z);
    pool_free(&memory, stream);
}

union value zlib_stream_open(struct zlib_settings settings)
{
    struct zlib_stream *stream;
    int status = zlib_stream_new(settings, &stream);
    if (status != Z_OK)
        return throw_plain(status == Z_MEM_ERROR ? "java/lang/OutOfMemoryError" : "java/lang/IllegalArgumentException");
    if (spare_handles.count == 0) {
        vector_push(&streams, stream);
        return long_value(streams.count);
    }
    uint32_t handle = spare_handles.items[--spare_handles.count];
    streams.items[handle - 1] = stream;
    return long_value(handle);
}

z_stream *zlib_stream_of(int64_t handle)
{
    if (handle > 0 && handle <= streams.count && streams.items[handle - 1]) {
        streams.items[handle - 1]->is_used = true;
        return &streams.items[handle - 1]->z;
    }
    throw_new("java/lang/InternalError", "%lld is not an open zlib stream", (long long)handle);
    return NULL;
}

union value zlib_stream_reset(int64_t handle, int (*reset)(z_stream *))
{
    z_stream *stream = zlib_stream_of(handle);
    if (stream && reset(stream) != Z_OK)
        return throw_plain("java/lang/InternalError");
    if (stream)
        streams.items[handle - 1]->is_used = streams.items[handle - 1]->settings.deflates;
    return NO_VALUE;
}

union value zlib_stream_end(int64_t handle)
{
    if (!zlib_stream_of(handle))
        return NO_VALUE;
    zlib_stream_free(streams.items[handle - 1]);
    streams.items[handle - 1] = NULL;
    vector_push(&spare_handles, (uint32_t)handle);
    return NO_VALUE;
}

ARCHIVE_PART(zlib_streams)
{
    ARCHIVE_EACH(archive, stream, &streams)
    {
        zlib_stream_transfer(archive, stream);
    }
    ARCHIVE_EACH(archive, handle, &spare_handles)
    {
        *handle = (uint32_t)archive_below(archive, *handle - 1, streams.count) + 1;
    }
}

Bytef *zlib_range_bytes(const union value *range, enum zlib_range form, bool write)
{
    /* An empty buffer may have any address, but zlib gives NULL a meaning. */
    static const Bytef nothing[1];
    if (zlib_range_length(range) == 0)
        return (Bytef *)nothing;
    if (form == ZLIB_BUFFER)
        return offheap_access(range[0].j, zlib_range_length(range), write);
    return (Bytef *)array_elements(range[0].ref) + range[1].i;
}

enum { INPUT_SLOT = 2, OUTPUT_SLOT = INPUT_SLOT + ZLIB_RANGE_SLOTS };

union value zlib_stream_set_dictionary(const union value *args, enum zlib_range form,
                                       int (*set)(z_stream *, const Bytef *, uInt))
{
    z_stream *stream = zlib_stream_of(args[0].j);
    const Bytef *dictionary = stream ? zlib_range_bytes(args + INPUT_SLOT, form, false) : NULL;
    if (!dictionary)
        return NO_VALUE;
    int status = set(stream, dictionary, zlib_range_length(args + INPUT_SLOT));
    return status == Z_OK ? NO_VALUE : zlib_throw("java/lang/IllegalArgumentException", stream, status);
}

z_stream *zlib_stream_aim(const union value *args, enum zlib_range input, enum zlib_range output)
{
    z_stream *stream = zlib_stream_of(args[0].j);
    Bytef *source = stream ? zlib_range_bytes(args + INPUT_SLOT, input, false) : NULL;
    Bytef *target = source ? zlib_range_bytes(args + OUTPUT_SLOT, output, true) : NULL;
    if (!target)
        return NULL;
    stream->next_in = source;
    stream->avail_in = zlib_range_length(args + INPUT_SLOT);
    stream->next_out = target;
    stream->avail_out = zlib_range_length(args + OUTPUT_SLOT);
    return stream;
}

struct zlib_progress zlib_stream_progress(const z_stream *stream, const union value *args)
{
    size_t produced = zlib_range_length(args + OUTPUT_SLOT) - stream->avail_out;
    offheap_commit(stream->next_out - produced, produced);
    return (struct zlib_progress){(int32_t)(zlib_range_length(args + INPUT_SLOT) - stream->avail_in),
                                  (int32_t)produced};
}

union value zlib_progress_value(struct zlib_progress progress, bool finished, bool last_flag)
{
    return (union value){.bits = (uint64_t)progress.consumed | (uint64_t)progress.produced << 31 |
                                 (uint64_t)finished << 62 | (uint64_t)last_flag << 63};
}

union value zlib_throw(const char *class_name, const z_stream *stream, int status)
{
    if (status == Z_MEM_ERROR)
        return throw_plain("java/lang/OutOfMemoryError");
    return stream->msg ? throw_new(class_name, "%s", stream->msg) : throw_plain(class_name);
}

NATIVE(stream_checksum, "java/util/zip/Inflater.getAdler(J)I")
{
    const z_stream *stream = zlib_stream_of(args[0].j);
    return stream ? int_value((int32_t)stream->adler) : NO_VALUE;
}
NATIVE_ALIAS(stream_checksum, "java/util/zip/Deflater.getAdler(J)I");
