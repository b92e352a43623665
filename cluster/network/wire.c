/* Packing, unpacking and sending messages. */
#include "cluster/network/wire.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

struct header {
    char magic[4];
    uint32_t version;
};

static const struct header own_header = {{'R', 'P', 'R', 'S'}, PROTOCOL_VERSION};

void wire_pack(const ProtobufCMessage *message, struct buffer *frame)
{
    frame->length = 0;
    uint8_t *room = buffer_extend(frame, sizeof own_header + protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, mempcpy(room, &own_header, sizeof own_header));
}

void *wire_unpack(struct span frame, const ProtobufCMessageDescriptor *type, struct problem *problem)
{
    struct header header = {0};
    if (frame.length >= sizeof header)
        memcpy(&header, frame.data, sizeof header);
    void *message = NULL;
    if (memcmp(header.magic, own_header.magic, sizeof header.magic) != 0)
        problem_set(problem, "the message is not in reprise's protocol");
    else if (header.version != PROTOCOL_VERSION)
        problem_set(problem,
                    "one side speaks version %u of the protocol and the other version %d; use one release on both",
                    header.version, PROTOCOL_VERSION);
    else if (!(message =
                   protobuf_c_message_unpack(type, NULL, frame.length - sizeof header, frame.data + sizeof header)))
        problem_set(problem, "the message cannot be decoded");
    return message;
}

static void release(void *data, void *hint)
{
    (void)hint;
    free(data);
}

bool wire_send(void *socket, struct buffer *frame)
{
    zmq_msg_t message;
    problem_require_memory(zmq_msg_init_data(&message, frame->data, frame->length, release, NULL) ? NULL : frame);
    *frame = (struct buffer){0};
    if (zmq_msg_send(&message, socket, ZMQ_DONTWAIT) >= 0)
        return true;
    zmq_msg_close(&message);
    return false;
}

void wire_set_option(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

/* malloc would give each large message's pages back to the kernel, and faulting them in again was half of a copy's
 * time.
 */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, MESSAGE_BYTES_LIMIT);
    mallopt(M_TRIM_THRESHOLD, 4 * MESSAGE_BYTES_LIMIT);
}

void wire_configure(void *socket)
{
    keep_freed_memory();
    int64_t limit = MESSAGE_BYTES_LIMIT;
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit);
    wire_set_option(socket, ZMQ_LINGER, 0);
    /* A client has one request under way, so only one that misbehaves meets these. */
    wire_set_option(socket, ZMQ_RCVHWM, 2);
    wire_set_option(socket, ZMQ_SNDHWM, 4);
    /* ZeroMQ's own heartbeats would wait behind a large message on a slow link. */
    wire_set_option(socket, ZMQ_TCP_KEEPALIVE, 1);
    wire_set_option(socket, ZMQ_TCP_KEEPALIVE_IDLE, 10);
    wire_set_option(socket, ZMQ_TCP_KEEPALIVE_INTVL, 5);
    wire_set_option(socket, ZMQ_TCP_KEEPALIVE_CNT, 4);
}
