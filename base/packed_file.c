/* Writing and reading packed files. zstd's own checksum would not do: some bits of its headers change no output. */
#include "base/packed_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum { BLOCK_BYTES = 128 << 10, MESSAGE_BYTES_LIMIT = 16 << 20, WINDOW_LOG_LIMIT = 24 };

static XXH3_state_t *new_checksum(void)
{
    XXH3_state_t *checksum = problem_require_memory(XXH3_createState());
    XXH3_64bits_reset(checksum);
    return checksum;
}

struct packed_writer {
    int descriptor, error;
    const char *name;
    ZSTD_CCtx *compressor;
    XXH3_state_t *checksum;
    uint8_t block[BLOCK_BYTES];
};

static void write_raw(struct packed_writer *writer, const void *data, size_t length)
{
    XXH3_64bits_update(writer->checksum, data, length);
    if (!writer->error && !descriptor_write_all(writer->descriptor, data, length))
        writer->error = errno;
}

static void write_compressed(struct packed_writer *writer, const void *data, size_t length, ZSTD_EndDirective step)
{
    ZSTD_inBuffer input = {data, length, 0};
    for (size_t unflushed = 1; !writer->error && (input.pos < length || (step == ZSTD_e_end && unflushed));) {
        ZSTD_outBuffer output = {writer->block, sizeof writer->block, 0};
        unflushed = ZSTD_compressStream2(writer->compressor, &output, &input, step);
        if (ZSTD_isError(unflushed))
            writer->error = ENOMEM;
        write_raw(writer, output.dst, output.pos);
    }
}

struct packed_writer *packed_writer_open(int descriptor, const char *name, const struct packed_format *format)
{
    struct packed_writer *writer = problem_require_memory(calloc(1, sizeof *writer));
    writer->descriptor = descriptor;
    writer->name = name;
    writer->checksum = new_checksum();
    writer->compressor = problem_require_memory(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, format->compression_level);
    write_raw(writer, format->magic, strlen(format->magic));
    write_raw(writer, &format->version, sizeof format->version);
    return writer;
}

void packed_write(struct packed_writer *writer, const void *frame, size_t length)
{
    uint32_t prefix = length;
    write_compressed(writer, &prefix, sizeof prefix, ZSTD_e_continue);
    write_compressed(writer, frame, length, ZSTD_e_continue);
}

void packed_write_message(struct packed_writer *writer, const ProtobufCMessage *message)
{
    LOCAL_BUFFER(frame);
    buffer_append_message(&frame, message);
    write_compressed(writer, frame.data, frame.length, ZSTD_e_continue);
}

bool packed_writer_close(struct packed_writer *writer, struct problem *problem)
{
    write_compressed(writer, "", 0, ZSTD_e_end);
    uint64_t checksum = XXH3_64bits_digest(writer->checksum);
    write_raw(writer, &checksum, sizeof checksum);
    bool written = !writer->error || problem_set(problem, "cannot write %s: %s", writer->name, strerror(writer->error));
    ZSTD_freeCCtx(writer->compressor);
    XXH3_freeState(writer->checksum);
    free(writer);
    return written;
}

struct packed_reader {
    int descriptor;
    const char *name;
    bool failed, stream_ended;
    struct problem problem;
    ZSTD_DCtx *decompressor;
    XXH3_state_t *checksum;
    ZSTD_inBuffer input; /* over `block` */
    uint8_t block[BLOCK_BYTES];
};

bool packed_reject(struct packed_reader *reader, const char *fault)
{
    if (!reader->failed)
        problem_set(&reader->problem, "%s is damaged: %s", reader->name, fault);
    reader->failed = true;
    return false;
}

/* Whether there is at least one more byte in `input`. */
static bool refill(struct packed_reader *reader)
{
    if (reader->input.pos < reader->input.size)
        return true;
    ssize_t count = TEMP_FAILURE_RETRY(read(reader->descriptor, reader->block, sizeof reader->block));
    if (count < 0 && !reader->failed) {
        problem_set(&reader->problem, "cannot read %s: %s", reader->name, strerror(errno));
        reader->failed = true;
    }
    reader->input = (ZSTD_inBuffer){reader->block, MAX(count, 0), 0};
    return count > 0;
}

static bool read_raw(struct packed_reader *reader, void *data, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!refill(reader))
            return false;
        ((uint8_t *)data)[i] = reader->block[reader->input.pos++];
    }
    XXH3_64bits_update(reader->checksum, data, length);
    return true;
}

/* Returns how many bytes there were before the stream's end or a failure. */
static size_t read_compressed(struct packed_reader *reader, void *data, size_t length)
{
    ZSTD_outBuffer output = {data, length, 0};
    while (output.pos < length && !reader->failed && !reader->stream_ended) {
        /* The checksum follows the stream, so a whole file has input left at any point in it. */
        if (!refill(reader))
            return packed_reject(reader, "it is cut short");
        size_t start = reader->input.pos;
        size_t status = ZSTD_decompressStream(reader->decompressor, &output, &reader->input);
        if (ZSTD_isError(status))
            return packed_reject(reader, ZSTD_getErrorName(status));
        XXH3_64bits_update(reader->checksum, reader->block + start, reader->input.pos - start);
        reader->stream_ended = status == 0;
    }
    return output.pos;
}

struct packed_reader *packed_reader_open(int descriptor, const char *name, const struct packed_format *format)
{
    struct packed_reader *reader = problem_require_memory(calloc(1, sizeof *reader));
    reader->descriptor = descriptor;
    reader->name = name;
    reader->checksum = new_checksum();
    reader->decompressor = problem_require_memory(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(reader->decompressor, ZSTD_d_windowLogMax, WINDOW_LOG_LIMIT);

    char magic[32];
    uint32_t version;
    size_t length = strlen(format->magic);
    if (!read_raw(reader, magic, length) || memcmp(magic, format->magic, length) != 0 ||
        !read_raw(reader, &version, sizeof version)) {
        if (!reader->failed)
            problem_set(&reader->problem, "%s is damaged, or is not %s of reprise", name, format->noun);
        reader->failed = true;
    } else if (version != format->version) {
        problem_set(&reader->problem, "%s is damaged or from a newer release: it has format %u, and this one reads %u",
                    name, version, format->version);
        reader->failed = true;
    }
    return reader;
}

static bool read_exactly(struct packed_reader *reader, void *data, size_t length)
{
    return (read_compressed(reader, data, length) == length && !reader->failed) ||
           packed_reject(reader, "its content ends too early");
}

bool packed_read(struct packed_reader *reader, struct buffer *frame, size_t limit)
{
    uint32_t length;
    frame->length = 0;
    if (!read_exactly(reader, &length, sizeof length))
        return false;
    if (length > limit)
        return packed_reject(reader, "a part of it is over the size limit");
    /* Step by step, so that memory is taken only for bytes that are really there. */
    while (frame->length < length) {
        size_t step = MIN(length - frame->length, (size_t)BLOCK_BYTES);
        if (!read_exactly(reader, buffer_extend(frame, step), step))
            return false;
    }
    return true;
}

bool packed_read_fixed(struct packed_reader *reader, void *frame, size_t length)
{
    uint32_t found;
    return read_exactly(reader, &found, sizeof found) &&
           (found == length || packed_reject(reader, "a part of it has the wrong size")) &&
           read_exactly(reader, frame, length);
}

static void free_block(void *allowance, void *block)
{
    (void)allowance;
    free(block);
}

void *packed_read_message(struct packed_reader *reader, const ProtobufCMessageDescriptor *type)
{
    LOCAL_BUFFER(frame);
    if (!packed_read(reader, &frame, MESSAGE_BYTES_LIMIT))
        return NULL;
    size_t allowance = 4UL * MESSAGE_BYTES_LIMIT;
    ProtobufCAllocator allocator = {allowance_allocate, free_block, &allowance};
    void *message = protobuf_c_message_unpack(type, &allocator, frame.length, frame.data);
    if (!message)
        packed_reject(reader,
                      allowance ? "its description cannot be decoded" : "its description is over the size limit");
    return message;
}

static void check_ending(struct packed_reader *reader)
{
    uint8_t surplus;
    if (read_compressed(reader, &surplus, 1))
        packed_reject(reader, "it has more content than it declares");
    if (reader->failed)
        return;
    uint64_t expected = XXH3_64bits_digest(reader->checksum), found;
    if (!read_raw(reader, &found, sizeof found))
        packed_reject(reader, "it is cut short");
    else if (found != expected)
        packed_reject(reader, "its checksum is wrong");
    else if (refill(reader))
        packed_reject(reader, "other bytes follow its end");
}

bool packed_reader_close(struct packed_reader *reader, struct problem *problem)
{
    check_ending(reader);
    bool whole = !reader->failed;
    if (!whole)
        *problem = reader->problem;
    ZSTD_freeDCtx(reader->decompressor);
    XXH3_freeState(reader->checksum);
    free(reader);
    return whole;
}
