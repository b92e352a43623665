/* Numbers are big-endian. A failure to send is left for the next receive to notice. */
#include "debugger/jdwp/wire.h"

#include "base/problem.h"

#include <string.h>

enum { HEADER_BYTES = 11, LONGEST_PACKET = 1 << 26, IS_REPLY = 0x80, EVENT_COMPOSITE = 64 << 8 | 100 };

static void store_number(uint8_t *place, size_t bytes, uint64_t value)
{
    for (size_t i = bytes; i-- > 0; value >>= 8)
        place[i] = (uint8_t)value;
}

enum wire_receipt wire_receive(int socket, struct exchange *exchange)
{
    *exchange = (struct exchange){.content = exchange->content, .reply = exchange->reply};
    exchange->content.length = exchange->reply.length = 0;
    if (!descriptor_read_all(socket, buffer_extend(&exchange->content, 4), 4))
        return WIRE_CLOSED;
    size_t length = wire_take(exchange, 4);
    if (length < HEADER_BYTES || length > LONGEST_PACKET ||
        !descriptor_read_all(socket, buffer_extend(&exchange->content, length - 4), length - 4))
        return WIRE_MALFORMED;
    exchange->id = (uint32_t)wire_take(exchange, 4);
    bool is_reply = wire_take(exchange, 1) & IS_REPLY;
    exchange->set = (uint8_t)wire_take(exchange, 1);
    exchange->command = (uint8_t)wire_take(exchange, 1);
    return is_reply ? WIRE_REPLY : WIRE_COMMAND;
}

static void send_packet(int socket, uint32_t id, uint8_t flags, uint16_t code, struct span content)
{
    LOCAL_BUFFER(packet);
    wire_put(&packet, 4, HEADER_BYTES + content.length);
    wire_put(&packet, 4, id);
    wire_put(&packet, 1, flags);
    wire_put(&packet, 2, code);
    buffer_append(&packet, content.data, content.length);
    descriptor_write_all(socket, packet.data, packet.length);
}

void wire_send_reply(int socket, const struct exchange *exchange)
{
    send_packet(socket, exchange->id, IS_REPLY, (uint16_t)exchange->error,
                exchange->error ? (struct span){0} : buffer_span(&exchange->reply));
}

void wire_send_events(int socket, struct span events)
{
    static uint32_t last_id;
    send_packet(socket, ++last_id, 0, EVENT_COMPOSITE, events);
}

void *wire_fail(struct exchange *exchange, enum jdwp_error error)
{
    exchange->error = exchange->error ? exchange->error : error;
    return NULL;
}

static bool has_bytes(struct exchange *exchange, size_t bytes)
{
    if (bytes > exchange->content.length - exchange->taken)
        wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
    return !exchange->error;
}

uint64_t wire_take(struct exchange *exchange, size_t bytes)
{
    uint64_t value = 0;
    for (size_t i = has_bytes(exchange, bytes) ? bytes : 0; i > 0; i--)
        value = value << 8 | exchange->content.data[exchange->taken++];
    return value;
}

uint32_t wire_take_count(struct exchange *exchange)
{
    uint32_t count = (uint32_t)wire_take(exchange, 4);
    return has_bytes(exchange, count) ? count : 0;
}

char *wire_take_string(struct exchange *exchange)
{
    uint32_t length = wire_take_count(exchange);
    exchange->taken += length;
    /* As modified UTF-8 has it, so that it does not end the text. */
    static const char zero[] = "\xc0\x80";
    struct buffer text = {0};
    for (const uint8_t *at = exchange->content.data + exchange->taken - length; length > 0; length--, at++)
        buffer_append(&text, *at ? (const void *)at : zero, *at ? 1 : strlen(zero));
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

void wire_put(struct buffer *out, size_t bytes, uint64_t value)
{
    store_number(buffer_extend(out, bytes), bytes, value);
}

void wire_put_bytes(struct buffer *out, const void *bytes, size_t length)
{
    wire_put(out, 4, length);
    buffer_append(out, bytes, length);
}

void wire_put_string(struct buffer *out, const char *text)
{
    wire_put_bytes(out, text, text ? strlen(text) : 0);
}

struct wire_list wire_list_begin(struct buffer *out)
{
    wire_put(out, 4, 0);
    return (struct wire_list){out, out->length - 4, 0};
}

void wire_list_add(struct wire_list *list)
{
    store_number(list->out->data + list->position, 4, ++list->count);
}
