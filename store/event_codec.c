/* The wire format of the frequent events. The numbers of the fields are those of recording.proto. */
#include "store/event_codec.h"

#include <string.h>

#define VARINT(field) ((field) << 3)
#define DELIMITED(field) ((field) << 3 | 2)
#define FIXED32(field) ((field) << 3 | 5)

enum {
    VARINT_BYTES = 10,
    FIXED_PART_BYTES = 128, /* above what any event takes without its strings and lists */
    WAKE_BYTES = 2 + 2 * (1 + VARINT_BYTES),
};

static uint8_t *put_varint(uint8_t *next, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *next++ = value | 0x80;
    *next++ = value;
    return next;
}

static uint8_t *put_field(uint8_t *next, uint8_t tag, uint64_t value)
{
    *next++ = tag;
    return put_varint(next, value);
}

static uint64_t zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static uint8_t *put_bytes(uint8_t *next, int field, const void *data, size_t length)
{
    next = put_field(next, DELIMITED(field), length);
    return length ? mempcpy(next, data, length) : next;
}

static uint8_t *put_string(uint8_t *next, int field, const char *text)
{
    return text ? put_bytes(next, field, text, strlen(text)) : next;
}

/* Returns where the content goes. Its length is not known yet, and gets one byte at first. */
static uint8_t *open_delimited(uint8_t *next, int field)
{
    *next = DELIMITED(field);
    return next + 2;
}

/* The content runs from `start` to `next`, and `to_come` bytes further. */
static uint8_t *close_delimited(uint8_t *start, uint8_t *next, size_t to_come)
{
    size_t written = next - start, length = written + to_come;
    size_t growth = (63 - __builtin_clzll(length | 1)) / 7;
    if (growth)
        memmove(start + growth, start, written);
    put_varint(start - 1, length);
    return next + growth;
}

static uint8_t *put_world(uint8_t *start, const WorldEvent *world)
{
    uint8_t *next = put_field(start, VARINT(1), world->operation);
    if (world->n_arguments) {
        uint8_t *list = next = open_delimited(next, 2);
        for (size_t i = 0; i < world->n_arguments; i++)
            next = put_varint(next, zigzag(world->arguments[i]));
        next = close_delimited(list, next, 0);
    }
    if (world->has_input)
        next = put_bytes(next, 3, world->input.data, world->input.len);
    next = put_field(next, VARINT(4), zigzag(world->result));
    if (world->has_blob)
        next = put_field(next, VARINT(6), world->blob);
    if (!world->has_output)
        return close_delimited(start, next, 0);
    /* Closed first, so that a long output is not moved. */
    size_t length = world->output.len;
    next = close_delimited(start, put_field(next, DELIMITED(5), length), length);
    return length ? mempcpy(next, world->output.data, length) : next;
}

static uint8_t *put_poll(uint8_t *start, const PollEvent *poll)
{
    uint8_t *next = put_field(put_field(start, VARINT(1), poll->where), VARINT(2), poll->millis);
    for (size_t i = 0; i < poll->n_wakes; i++) {
        uint8_t *wake = open_delimited(next, 3);
        next = put_field(put_field(wake, VARINT(1), poll->wakes[i]->cause), VARINT(2), poll->wakes[i]->subject);
        next = close_delimited(wake, next, 0);
    }
    return close_delimited(start, next, 0);
}

static uint8_t *put_switch(uint8_t *start, const SwitchEvent *change)
{
    return close_delimited(start, put_field(put_field(start, VARINT(1), change->cause), VARINT(2), change->to), 0);
}

static uint8_t *put_class(uint8_t *start, const ClassEvent *change)
{
    uint8_t *next = put_string(put_field(start, VARINT(1), change->event), 2, change->class_);
    next = put_string(put_string(put_string(next, 3, change->loader), 4, change->source), 5, change->cause);
    return close_delimited(start, next, 0);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

/* No less than the event takes; 0 if it is left to protobuf-c. */
static size_t room_for(const Event *event)
{
    switch (event->kind_case) {
    case EVENT__KIND_WORLD:
        if (event->world->has_output && event->world->has_blob)
            return 0;
        return FIXED_PART_BYTES + event->world->n_arguments * VARINT_BYTES + event->world->input.len +
               (event->world->has_output ? event->world->output.len : 0);
    case EVENT__KIND_WAKE:
        return FIXED_PART_BYTES + event->wake->n_wakes * WAKE_BYTES;
    case EVENT__KIND_SWITCH:
        return FIXED_PART_BYTES;
    case EVENT__KIND_CLASS:
        return FIXED_PART_BYTES + length_of(event->class_->class_) + length_of(event->class_->loader) +
               length_of(event->class_->source) + length_of(event->class_->cause);
    default:
        return 0;
    }
}

void event_encode(struct buffer *into, const Event *event)
{
    size_t room = room_for(event);
    if (!room) {
        buffer_append_message(into, &event->base);
        return;
    }
    uint32_t length;
    uint8_t *frame = buffer_extend(into, room), *next = frame + sizeof length;
    next = put_field(put_field(next, VARINT(1), event->tick), VARINT(2), event->thread);
    *next++ = FIXED32(3);
    next = open_delimited(mempcpy(next, &event->digest, sizeof event->digest), event->kind_case);
    next = event->kind_case == EVENT__KIND_WORLD    ? put_world(next, event->world)
           : event->kind_case == EVENT__KIND_WAKE   ? put_poll(next, event->wake)
           : event->kind_case == EVENT__KIND_SWITCH ? put_switch(next, event->switch_)
                                                    : put_class(next, event->class_);
    length = next - frame - sizeof length;
    memcpy(frame, &length, sizeof length);
    into->length = next - into->data;
}

/* Once it has failed, it is at its end and gives zeros. */
struct event_cursor {
    const uint8_t *next, *end;
    bool has_failed;
};

static inline uint64_t give_up(struct event_cursor *cursor)
{
    cursor->next = cursor->end;
    cursor->has_failed = true;
    return 0;
}

static inline bool is_used_up(const struct event_cursor *cursor)
{
    return cursor->next == cursor->end && !cursor->has_failed;
}

static inline bool take_tag(struct event_cursor *cursor, uint8_t tag)
{
    bool is_there = cursor->next < cursor->end && *cursor->next == tag;
    cursor->next += is_there;
    return is_there;
}

static inline uint64_t take_varint(struct event_cursor *cursor, int bits)
{
    uint64_t value = 0;
    for (int shift = 0; shift < bits && cursor->next < cursor->end; shift += 7) {
        uint8_t byte = *cursor->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return give_up(cursor);
}

static inline uint64_t take_field(struct event_cursor *cursor, int field, int bits)
{
    return take_tag(cursor, VARINT(field)) ? take_varint(cursor, bits) : give_up(cursor);
}

/* After its tag. */
static inline struct event_cursor take_delimited(struct event_cursor *cursor)
{
    size_t length = take_varint(cursor, 28);
    if (length > (size_t)(cursor->end - cursor->next))
        length = give_up(cursor);
    cursor->next += length;
    return (struct event_cursor){cursor->next - length, cursor->next, cursor->has_failed};
}

static inline bool take_bytes(struct event_cursor *cursor, int field, ProtobufCBinaryData *bytes)
{
    if (!take_tag(cursor, DELIMITED(field)))
        return false;
    struct event_cursor content = take_delimited(cursor);
    *bytes = (ProtobufCBinaryData){content.end - content.next, (uint8_t *)content.next};
    return true;
}

static int64_t unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

static bool take_world(struct event_cursor body, struct decoded_event *into)
{
    WorldEvent *world = into->event.world = &into->world;
    *world = (WorldEvent)WORLD_EVENT__INIT;
    world->operation = take_field(&body, 1, 32);
    world->arguments = into->arguments;
    if (take_tag(&body, DELIMITED(2))) {
        struct event_cursor list = take_delimited(&body);
        while (list.next < list.end && world->n_arguments < DECODED_ARGUMENTS)
            world->arguments[world->n_arguments++] = unzigzag(take_varint(&list, 64));
        if (!is_used_up(&list))
            return false;
    }
    world->has_input = take_bytes(&body, 3, &world->input);
    world->result = unzigzag(take_field(&body, 4, 64));
    world->has_output = take_bytes(&body, 5, &world->output);
    world->has_blob = take_tag(&body, VARINT(6));
    if (world->has_blob)
        world->blob = take_varint(&body, 32);
    return is_used_up(&body);
}

static bool take_poll(struct event_cursor body, struct decoded_event *into)
{
    PollEvent *poll = into->event.wake = &into->poll;
    *poll = (PollEvent)POLL_EVENT__INIT;
    poll->where = take_field(&body, 1, 32);
    poll->millis = take_field(&body, 2, 64);
    poll->wakes = into->wake_pointers;
    for (; poll->n_wakes < DECODED_WAKES && take_tag(&body, DELIMITED(3)); poll->n_wakes++) {
        struct event_cursor fields = take_delimited(&body);
        PollEvent__Wake *wake = poll->wakes[poll->n_wakes] = &into->wakes[poll->n_wakes];
        *wake = (PollEvent__Wake)POLL_EVENT__WAKE__INIT;
        wake->cause = take_field(&fields, 1, 32);
        wake->subject = take_field(&fields, 2, 32);
        if (!is_used_up(&fields))
            return false;
    }
    return is_used_up(&body);
}

static bool take_switch(struct event_cursor body, struct decoded_event *into)
{
    SwitchEvent *change = into->event.switch_ = &into->switch_;
    *change = (SwitchEvent)SWITCH_EVENT__INIT;
    change->cause = take_field(&body, 1, 32);
    change->to = take_field(&body, 2, 32);
    return is_used_up(&body);
}

bool event_decode(struct span frame, struct decoded_event *into)
{
    struct event_cursor cursor = {frame.data, frame.data + frame.length, false};
    Event *event = &into->event;
    *event = (Event)EVENT__INIT;
    event->tick = take_field(&cursor, 1, 64);
    event->thread = take_field(&cursor, 2, 32);
    if (!take_tag(&cursor, FIXED32(3)) || (size_t)(cursor.end - cursor.next) <= sizeof event->digest)
        return false;
    memcpy(&event->digest, cursor.next, sizeof event->digest);
    cursor.next += sizeof event->digest;
    uint8_t tag = *cursor.next++;
    event->kind_case = tag >> 3;
    struct event_cursor body = take_delimited(&cursor);
    return is_used_up(&cursor) &&
           (tag == DELIMITED(EVENT__KIND_WORLD)  ? take_world(body, into)
            : tag == DELIMITED(EVENT__KIND_WAKE) ? take_poll(body, into)
                                                 : tag == DELIMITED(EVENT__KIND_SWITCH) && take_switch(body, into));
}
