/* Runs of bytes in the host's memory, and the frames into which they are divided.
 *
 * A frame is a length, as four little-endian bytes, and that many bytes. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed. */
struct span {
    const uint8_t *data;
    size_t length;
};

/* Owned, and growing. All zero is the empty buffer. */
struct buffer {
    uint8_t *data;
    size_t length, capacity;
};

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->length};
}

/* Lengthens the buffer and returns the new bytes, which are not initialised. Earlier pointers into it are void. */
uint8_t *buffer_extend(struct buffer *buffer, size_t length);
void buffer_append(struct buffer *buffer, const void *data, size_t length);
void buffer_append_frame(struct buffer *buffer, const void *data, size_t length);
/* Appends the packed message as a frame. */
void buffer_append_message(struct buffer *buffer, const ProtobufCMessage *message);
void buffer_free(struct buffer *buffer);

/* Declares an empty buffer that is freed when its scope ends. */
#define LOCAL_BUFFER(name) struct buffer name __attribute__((cleanup(buffer_free))) = {0}

/* Moves the first frame's content from `rest` to `frame`. False if `rest` does not begin with a whole frame. */
bool span_take_frame(struct span *rest, struct span *frame);

/* For a ProtobufCAllocator, since two bytes of a forged message can unpack to a hundred. As malloc, but the block is
 * charged to `allowance`, a size_t. If that does not cover it, it becomes 0 and the result is NULL. */
void *allowance_allocate(void *allowance, size_t size);

/* Transfer all of it, across short counts and signals. False with errno set, to 0 at the end of the input. */
bool descriptor_write_all(int descriptor, const void *data, size_t length);
bool descriptor_read_all(int descriptor, void *data, size_t length);
