/* java.util.zip.Deflater. Its output is part of a run, which is why zlib is linked statically. */
#include "vm/natives/native.h"
#include "vm/natives/zip/zlib_stream.h"

/* `args`: the receiver, a handle, two ranges, how to flush, and new parameters if there are any. */
static union value deflate_some(const union value *args, enum zlib_range input, enum zlib_range output)
{
    int flush = args[3 + 2 * ZLIB_RANGE_SLOTS].i, parameters = args[4 + 2 * ZLIB_RANGE_SLOTS].i;
    int level = parameters >> 3, strategy = parameters >> 1 & 3;
    bool changing = parameters & 1;
    z_stream *stream = zlib_stream_aim(args + 1, input, output);
    if (!stream)
        return NO_VALUE;
    int status = changing ? deflateParams(stream, level, strategy) : deflate(stream, flush);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return zlib_throw("java/lang/InternalError", stream, status);
    bool still_changing = changing && status != Z_OK;
    return zlib_progress_value(zlib_stream_progress(stream, args + 1), status == Z_STREAM_END, still_changing);
}

NATIVE(deflater_init, "java/util/zip/Deflater.init(IIZ)J")
{
    return zlib_stream_open(
        (struct zlib_settings){.deflates = true, .is_bare = args[2].i, .level = args[0].i, .strategy = args[1].i});
}

NATIVE(deflater_set_dictionary, "java/util/zip/Deflater.setDictionary(J[BII)V")
{
    return zlib_stream_set_dictionary(args, ZLIB_ARRAY, deflateSetDictionary);
}

NATIVE(deflater_set_dictionary_buffer, "java/util/zip/Deflater.setDictionaryBuffer(JJI)V")
{
    return zlib_stream_set_dictionary(args, ZLIB_BUFFER, deflateSetDictionary);
}

NATIVE(deflater_reset, "java/util/zip/Deflater.reset(J)V")
{
    return zlib_stream_reset(args[0].j, deflateReset);
}

NATIVE(deflater_end, "java/util/zip/Deflater.end(J)V")
{
    return zlib_stream_end(args[0].j);
}

NATIVE(deflate_array_to_array, "java/util/zip/Deflater.deflateBytesBytes(J[BII[BIIII)J")
{
    return deflate_some(args, ZLIB_ARRAY, ZLIB_ARRAY);
}

NATIVE(deflate_array_to_buffer, "java/util/zip/Deflater.deflateBytesBuffer(J[BIIJIII)J")
{
    return deflate_some(args, ZLIB_ARRAY, ZLIB_BUFFER);
}

NATIVE(deflate_buffer_to_array, "java/util/zip/Deflater.deflateBufferBytes(JJI[BIIII)J")
{
    return deflate_some(args, ZLIB_BUFFER, ZLIB_ARRAY);
}

NATIVE(deflate_buffer_to_buffer, "java/util/zip/Deflater.deflateBufferBuffer(JJIJIII)J")
{
    return deflate_some(args, ZLIB_BUFFER, ZLIB_BUFFER);
}
