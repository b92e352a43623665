/* The packets of the Java Debug Wire Protocol, and its constants. Every id has eight bytes. */
#pragma once

#include "base/bytes.h"

enum jdwp_error {
    JDWP_NONE = 0,
    JDWP_INVALID_THREAD = 10,
    JDWP_INVALID_THREAD_GROUP = 11,
    JDWP_THREAD_NOT_SUSPENDED = 13,
    JDWP_INVALID_OBJECT = 20,
    JDWP_INVALID_CLASS = 21,
    JDWP_CLASS_NOT_PREPARED = 22,
    JDWP_INVALID_METHODID = 23,
    JDWP_INVALID_LOCATION = 24,
    JDWP_INVALID_FIELDID = 25,
    JDWP_INVALID_FRAMEID = 30,
    JDWP_TYPE_MISMATCH = 34,
    JDWP_INVALID_SLOT = 35,
    JDWP_INVALID_MODULE = 42,
    JDWP_NOT_IMPLEMENTED = 99,
    JDWP_ABSENT_INFORMATION = 101,
    JDWP_INVALID_EVENT_TYPE = 102,
    JDWP_ILLEGAL_ARGUMENT = 103,
    JDWP_OUT_OF_MEMORY = 110,
    JDWP_INTERNAL = 113,
    JDWP_INVALID_TAG = 500,
    JDWP_INVALID_INDEX = 503,
    JDWP_INVALID_LENGTH = 504,
    JDWP_INVALID_STRING = 506,
    JDWP_INVALID_CLASS_LOADER = 507,
    JDWP_INVALID_ARRAY = 508,
    JDWP_NATIVE_METHOD = 511,
    JDWP_INVALID_COUNT = 512,
};

/* A command and its reply. The first error stays, and once there is one all that is taken is zero. */
struct exchange {
    uint32_t id;
    uint8_t set, command;
    struct buffer content;
    size_t taken;
    struct buffer reply;
    enum jdwp_error error;
};

enum wire_receipt { WIRE_COMMAND, WIRE_REPLY, WIRE_CLOSED, WIRE_MALFORMED };

/* Uses the exchange's buffers again. After WIRE_MALFORMED the next packet cannot be found. */
enum wire_receipt wire_receive(int socket, struct exchange *exchange);
void wire_send_reply(int socket, const struct exchange *exchange);
void wire_send_events(int socket, struct span events);

/* Returns NULL, for the callers that return a pointer. */
void *wire_fail(struct exchange *exchange, enum jdwp_error error);

uint64_t wire_take(struct exchange *exchange, size_t bytes);
/* A count of items that follow, each of at least one byte. */
uint32_t wire_take_count(struct exchange *exchange);
/* The caller frees it. */
char *wire_take_string(struct exchange *exchange);

void wire_put(struct buffer *out, size_t bytes, uint64_t value);
void wire_put_bytes(struct buffer *out, const void *bytes, size_t length);
/* NULL is sent as the empty string. */
void wire_put_string(struct buffer *out, const char *text);

/* A list whose length is known only at its end. Call wire_list_add before each item. */
struct wire_list {
    struct buffer *out;
    size_t position;
    uint32_t count;
};

struct wire_list wire_list_begin(struct buffer *out);
void wire_list_add(struct wire_list *list);
