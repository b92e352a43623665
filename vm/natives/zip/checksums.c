/* java.util.zip.CRC32 and Adler32, by ISA-L. */
#include "vm/natives/native.h"
#include "vm/natives/zip/zlib_stream.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

typedef uint32_t (*checksum_function)(uint32_t sum, const unsigned char *bytes, uint64_t length);

/* The first argument of each native is the sum so far. */
static union value add_bytes(checksum_function function, const union value *args, const Bytef *bytes, uInt length)
{
    return bytes ? int_value((int32_t)function((uint32_t)args[0].i, bytes, length)) : NO_VALUE;
}

static union value add_byte(checksum_function function, const union value *args)
{
    return add_bytes(function, args, &(Bytef){(Bytef)args[1].i}, 1);
}

static union value add_array(checksum_function function, const union value *args)
{
    return add_bytes(function, args, zlib_range_bytes(args + 1, ZLIB_ARRAY, false), zlib_range_length(args + 1));
}

static union value add_buffer(checksum_function function, const union value *args)
{
    union value range[ZLIB_RANGE_SLOTS] = {{.bits = args[1].bits + (uint32_t)args[3].i}, NO_VALUE, args[4]};
    return add_bytes(function, args, zlib_range_bytes(range, ZLIB_BUFFER, false), zlib_range_length(range));
}

NATIVE(crc_byte, "java/util/zip/CRC32.update(II)I")
{
    return add_byte(crc32_gzip_refl, args);
}

NATIVE(crc_array, "java/util/zip/CRC32.updateBytes0(I[BII)I")
{
    return add_array(crc32_gzip_refl, args);
}

NATIVE(crc_buffer, "java/util/zip/CRC32.updateByteBuffer0(IJII)I")
{
    return add_buffer(crc32_gzip_refl, args);
}

NATIVE(adler_byte, "java/util/zip/Adler32.update(II)I")
{
    return add_byte(isal_adler32, args);
}

NATIVE(adler_array, "java/util/zip/Adler32.updateBytes(I[BII)I")
{
    return add_array(isal_adler32, args);
}

NATIVE(adler_buffer, "java/util/zip/Adler32.updateByteBuffer(IJII)I")
{
    return add_buffer(isal_adler32, args);
}
