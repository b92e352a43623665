/* A message on the wire: one ZeroMQ frame of "RPRS", the protocol's version as four little-endian bytes, and a packed
 * StoreRequest or StoreReply. The first eight bytes keep their meaning in every version. */
#pragma once

#include "cluster/protocol.pb-c.h"
#include "store/store.h"

enum {
    PROTOCOL_VERSION =
        STORE_FORMAT, /* chunks travel as they are stored; add one for each change of the protocol's own */
    MESSAGE_BYTES_LIMIT = 32 << 20,
    CELLS_PER_REQUEST = 2048,
};

/* Replaces the content of `frame`. */
void wire_pack(const ProtobufCMessage *message, struct buffer *frame);
/* The caller frees it with protobuf_c_message_free_unpacked. NULL if the frame is not such a message. */
void *wire_unpack(struct span frame, const ProtobufCMessageDescriptor *type, struct problem *problem);

/* Sends a packed message without waiting, and takes over the buffer. */
bool wire_send(void *socket, struct buffer *frame);
/* Sets what both ends need: the limit on messages, no lingering, and probes for a peer that has vanished. */
void wire_configure(void *socket);
void wire_set_option(void *socket, int option, int value);

static inline ProtobufCBinaryData wire_bytes(struct span span)
{
    return (ProtobufCBinaryData){span.length, (uint8_t *)span.data};
}

static inline struct span wire_span(ProtobufCBinaryData bytes)
{
    return (struct span){bytes.data, bytes.len};
}
