/* Deflate's output is part of every run that compresses, so a build with another zlib must not pass unnoticed. */
#include "tests/unit/unit.h"
#include "vm/natives/zip/zlib_stream.h"

enum { SAMPLE_BYTES = 100000 };

static int64_t open_deflater(int level)
{
    return zlib_stream_open((struct zlib_settings){.deflates = true, .level = level}).j;
}

TEST(zlib_stream, output_is_that_of_the_first_machine_revision)
{
    /* The CRC-32 of the output at levels 0 to 9, as OpenJDK 17 on zlib 1.2.13 gives it. */
    static const uLong expected[] = {0xde7a900a, 0x8c3e9d26, 0x35c8cbfd, 0x3fc6dd33, 0x9e674bed,
                                     0x0e777028, 0x6e62adbb, 0xddace1d8, 0x28db41db, 0xc99fd019};
    static Bytef plain[SAMPLE_BYTES], packed[2 * SAMPLE_BYTES];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof plain; i++) {
        state = state * 1103515245 + 12345;
        plain[i] = (Bytef)('a' + (state >> 16) % (2 + i / 10000));
    }
    for (int level = 0; level <= 9; level++) {
        z_stream *stream = zlib_stream_of(open_deflater(level));
        stream->next_in = plain;
        stream->avail_in = sizeof plain;
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        CU_ASSERT_EQUAL(deflate(stream, Z_FINISH), Z_STREAM_END);
        CU_ASSERT_EQUAL(crc32(0, packed, (uInt)stream->total_out), expected[level]);
    }
}

TEST(zlib_stream, state_lies_in_the_machine_and_handles_are_reused)
{
    CU_ASSERT_EQUAL(open_deflater(1), 1);
    CU_ASSERT_EQUAL(open_deflater(1), 2);
    CU_ASSERT((uintptr_t)zlib_stream_of(2)->state - ARENA_ZLIB_START < ARENA_ZLIB_SIZE);
    zlib_stream_end(1);
    CU_ASSERT_EQUAL(open_deflater(1), 1);
    CU_ASSERT_EQUAL(open_deflater(1), 3);
}
