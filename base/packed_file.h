/* The shape of exports and snapshots: a magic line, a version, frames in one zstd stream, and a checksum of every byte
 * before it. Both directions go straight through a descriptor, which may be a pipe, in bounded memory. */
#pragma once

#include "base/bytes.h"
#include "base/problem.h"

struct packed_format {
    const char *magic; /* at most 32 bytes */
    const char *noun;  /* for messages: "an export" */
    uint32_t version;
    int compression_level;
};

struct packed_writer;

/* `name` is for messages, and must outlive the writer. */
struct packed_writer *packed_writer_open(int descriptor, const char *name, const struct packed_format *format);
/* A failure is kept for packed_writer_close. */
void packed_write(struct packed_writer *writer, const void *frame, size_t length);
void packed_write_message(struct packed_writer *writer, const ProtobufCMessage *message);
/* Ends the file and frees the writer; the descriptor stays open. */
bool packed_writer_close(struct packed_writer *writer, struct problem *problem);

struct packed_reader;

struct packed_reader *packed_reader_open(int descriptor, const char *name, const struct packed_format *format);
/* Replaces the content of `frame` with the next one. False once anything has failed. Until packed_reader_close has
 * succeeded, what was read may be damaged. */
bool packed_read(struct packed_reader *reader, struct buffer *frame, size_t limit);
/* For a frame of exactly this size. */
bool packed_read_fixed(struct packed_reader *reader, void *frame, size_t length);
/* The caller frees it with protobuf_c_message_free_unpacked. NULL on failure. */
void *packed_read_message(struct packed_reader *reader, const ProtobufCMessageDescriptor *type);
/* Declares the file damaged, unless something has failed before. Always false. */
bool packed_reject(struct packed_reader *reader, const char *fault);
/* Checks that the file ends here, with the right checksum, and frees the reader. Reports the first failure. */
bool packed_reader_close(struct packed_reader *reader, struct problem *problem);
