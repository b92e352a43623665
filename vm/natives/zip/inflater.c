/* java.util.zip.Inflater. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/native.h"
#include "vm/natives/zip/zlib_stream.h"
#include "vm/objects/object.h"

/* `args`: the receiver, a handle, two ranges. */
static union value inflate_some(const union value *args, enum zlib_range input, enum zlib_range output)
{
    z_stream *stream = zlib_stream_aim(args + 1, input, output);
    if (!stream)
        return NO_VALUE;
    int status = inflate(stream, Z_PARTIAL_FLUSH);
    struct zlib_progress progress = zlib_stream_progress(stream, args + 1);
    switch (status) {
    case Z_OK:
    case Z_STREAM_END:
    case Z_NEED_DICT:
    case Z_BUF_ERROR:
        return zlib_progress_value(progress, status == Z_STREAM_END, status == Z_NEED_DICT);
    case Z_DATA_ERROR:
        /* The library's handler moves its buffers on by these. */
        OBJECT_FIELD(int32_t, args[0].ref, KNOWN_FIELD("java/util/zip/Inflater", "inputConsumed")) = progress.consumed;
        OBJECT_FIELD(int32_t, args[0].ref, KNOWN_FIELD("java/util/zip/Inflater", "outputConsumed")) = progress.produced;
        return zlib_throw("java/util/zip/DataFormatException", stream, status);
    default:
        return zlib_throw("java/lang/InternalError", stream, status);
    }
}

NATIVE(inflater_init, "java/util/zip/Inflater.init(Z)J")
{
    return zlib_stream_open((struct zlib_settings){.is_bare = args[0].i});
}

NATIVE(inflater_set_dictionary, "java/util/zip/Inflater.setDictionary(J[BII)V")
{
    return zlib_stream_set_dictionary(args, ZLIB_ARRAY, inflateSetDictionary);
}

NATIVE(inflater_set_dictionary_buffer, "java/util/zip/Inflater.setDictionaryBuffer(JJI)V")
{
    return zlib_stream_set_dictionary(args, ZLIB_BUFFER, inflateSetDictionary);
}

NATIVE(inflater_reset, "java/util/zip/Inflater.reset(J)V")
{
    return zlib_stream_reset(args[0].j, inflateReset);
}

NATIVE(inflater_end, "java/util/zip/Inflater.end(J)V")
{
    return zlib_stream_end(args[0].j);
}

NATIVE(inflate_array_to_array, "java/util/zip/Inflater.inflateBytesBytes(J[BII[BII)J")
{
    return inflate_some(args, ZLIB_ARRAY, ZLIB_ARRAY);
}

NATIVE(inflate_array_to_buffer, "java/util/zip/Inflater.inflateBytesBuffer(J[BIIJI)J")
{
    return inflate_some(args, ZLIB_ARRAY, ZLIB_BUFFER);
}

NATIVE(inflate_buffer_to_array, "java/util/zip/Inflater.inflateBufferBytes(JJI[BII)J")
{
    return inflate_some(args, ZLIB_BUFFER, ZLIB_ARRAY);
}

NATIVE(inflate_buffer_to_buffer, "java/util/zip/Inflater.inflateBufferBuffer(JJIJI)J")
{
    return inflate_some(args, ZLIB_BUFFER, ZLIB_BUFFER);
}
