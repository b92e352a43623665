/* Growing buffers, frames, and whole transfers on descriptors. */
#include "base/bytes.h"

#include "base/problem.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint8_t *buffer_extend(struct buffer *buffer, size_t length)
{
    size_t start = buffer->length;
    buffer->length += length;
    if (buffer->length > buffer->capacity || !buffer->data) {
        size_t doubled = buffer->capacity * 2 + 256;
        buffer->capacity = doubled > buffer->length ? doubled : buffer->length;
        buffer->data = problem_require_memory(realloc(buffer->data, buffer->capacity));
    }
    return buffer->data + start;
}

void buffer_append(struct buffer *buffer, const void *data, size_t length)
{
    uint8_t *room = buffer_extend(buffer, length);
    if (length)
        memcpy(room, data, length);
}

void buffer_append_frame(struct buffer *buffer, const void *data, size_t length)
{
    uint32_t prefix = length;
    buffer_append(buffer, &prefix, sizeof prefix);
    buffer_append(buffer, data, length);
}

void buffer_append_message(struct buffer *buffer, const ProtobufCMessage *message)
{
    uint32_t length = protobuf_c_message_get_packed_size(message);
    buffer_append(buffer, &length, sizeof length);
    protobuf_c_message_pack(message, buffer_extend(buffer, length));
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool span_take_frame(struct span *rest, struct span *frame)
{
    uint32_t length;
    if (rest->length < sizeof length)
        return false;
    memcpy(&length, rest->data, sizeof length);
    if (length > rest->length - sizeof length)
        return false;
    *frame = (struct span){rest->data + sizeof length, length};
    *rest = (struct span){frame->data + length, rest->length - sizeof length - length};
    return true;
}

void *allowance_allocate(void *allowance, size_t size)
{
    enum { MALLOC_OVERHEAD = 32 };
    size_t *left = allowance;
    *left = size<*left && * left - size> MALLOC_OVERHEAD ? *left - size - MALLOC_OVERHEAD : 0;
    return *left ? malloc(size) : NULL;
}

bool descriptor_write_all(int descriptor, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(descriptor, (const char *)data + done, length - done);
        if (count >= 0)
            done += count;
        else if (errno == EAGAIN) /* whoever started reprise may have made its output non-blocking */
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool descriptor_read_all(int descriptor, void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        errno = 0;
        ssize_t count = read(descriptor, (char *)data + done, length - done);
        if (count > 0)
            done += count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}
