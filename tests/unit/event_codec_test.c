/* The quick encoder and decoder of events against protobuf-c, on events that are drawn from the schema itself. */
#include "store/event_codec.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STRING = 20000, WIDEST_VALUE = sizeof(ProtobufCBinaryData) };

static unsigned seed = 1;

static uint64_t random_number(void)
{
    uint64_t bits = (uint64_t)rand_r(&seed) << 42 ^ (uint64_t)rand_r(&seed) << 21 ^ rand_r(&seed);
    return bits >> rand_r(&seed) % 64;
}

static char *random_string(void)
{
    size_t length = rand_r(&seed) % (rand_r(&seed) % 50 ? 140 : LONGEST_STRING);
    char *text = calloc(length + 1, 1);
    return memset(text, 'a' + rand_r(&seed) % 26, length);
}

static ProtobufCMessage *random_message(const ProtobufCMessageDescriptor *descriptor);

/* Returns the size of what it stored. */
static size_t fill_value(const ProtobufCFieldDescriptor *field, void *place)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        *(void **)place = random_message(field->descriptor);
        return sizeof(void *);
    case PROTOBUF_C_TYPE_STRING:
        *(char **)place = random_string();
        return sizeof(char *);
    case PROTOBUF_C_TYPE_BYTES: {
        char *text = random_string();
        *(ProtobufCBinaryData *)place = (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
        return sizeof(ProtobufCBinaryData);
    }
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_BOOL:
        *(int *)place = rand_r(&seed) % 2;
        return sizeof(int);
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        *(uint64_t *)place = rand_r(&seed) % 2 ? random_number() : ~random_number();
        return sizeof(uint64_t);
    default:
        *(uint32_t *)place = random_number();
        return sizeof(uint32_t);
    }
}

static void fill_field(char *message, const ProtobufCFieldDescriptor *field)
{
    void *quantifier = message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        size_t count = *(size_t *)quantifier = rand_r(&seed) % (rand_r(&seed) % 8 ? 5 : 40);
        char *next = *(char **)(message + field->offset) = malloc((count + 1) * WIDEST_VALUE);
        while (count--)
            next += fill_value(field, next);
        return;
    }
    fill_value(field, message + field->offset);
    if (field->quantifier_offset)
        *(uint32_t *)quantifier = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF ? field->id : true;
}

static ProtobufCMessage *random_message(const ProtobufCMessageDescriptor *descriptor)
{
    void *message = malloc(descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    for (const ProtobufCFieldDescriptor *field = descriptor->fields; field < descriptor->fields + descriptor->n_fields;
         field++)
        if (!(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) &&
            (field->label != PROTOBUF_C_LABEL_OPTIONAL || rand_r(&seed) % 2))
            fill_field(message, field);
    return message;
}

static Event *random_event(void)
{
    Event *event = (Event *)random_message(&event__descriptor);
    while (event->kind_case == EVENT__KIND__NOT_SET) {
        const ProtobufCFieldDescriptor *field = &event__descriptor.fields[rand_r(&seed) % event__descriptor.n_fields];
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            fill_field((char *)event, field);
    }
    return event;
}

static bool packs_as(const Event *event, const struct buffer *expected)
{
    LOCAL_BUFFER(packed);
    buffer_append_message(&packed, &event->base);
    return packed.length == expected->length && memcmp(packed.data, expected->data, packed.length) == 0;
}

static struct span content_of(const struct buffer *frame)
{
    return (struct span){frame->data + sizeof(uint32_t), frame->length - sizeof(uint32_t)};
}

static bool is_frequent(const Event *event)
{
    return event->kind_case == EVENT__KIND_SWITCH ||
           (event->kind_case == EVENT__KIND_WORLD && event->world->n_arguments <= DECODED_ARGUMENTS) ||
           (event->kind_case == EVENT__KIND_WAKE && event->wake->n_wakes <= DECODED_WAKES);
}

TEST(event_codec, gives_and_takes_the_bytes_of_protobuf_c)
{
    for (int round = 0; round < 20000; round++) {
        LOCAL_BUFFER(frame);
        struct decoded_event decoded;
        Event *event = random_event();
        event_encode(&frame, event);
        CU_ASSERT_FATAL(packs_as(event, &frame));
        CU_ASSERT_EQUAL_FATAL(event_decode(content_of(&frame), &decoded), is_frequent(event));
        CU_ASSERT_FATAL(!is_frequent(event) || packs_as(&decoded.event, &frame));
        event__free_unpacked(event, NULL);
    }
}

TEST(event_codec, reads_damage_as_protobuf_c_does_or_not_at_all)
{
    int accepted = 0;
    for (int round = 0; round < 100000; round++) {
        LOCAL_BUFFER(frame);
        LOCAL_BUFFER(repacked);
        struct decoded_event decoded;
        Event *event = random_event();
        event_encode(&frame, event);
        event__free_unpacked(event, NULL);
        struct span content = content_of(&frame);
        frame.data[sizeof(uint32_t) + rand_r(&seed) % content.length] ^= 1 << rand_r(&seed) % 8;
        content.length -= rand_r(&seed) % 8 == 0;
        if (!event_decode(content, &decoded))
            continue;
        accepted++;
        event = event__unpack(NULL, content.length, content.data);
        CU_ASSERT_PTR_NOT_NULL_FATAL(event);
        buffer_append_message(&repacked, &event->base);
        CU_ASSERT_FATAL(packs_as(&decoded.event, &repacked));
        event__free_unpacked(event, NULL);
    }
    CU_ASSERT(accepted > 1000);
}
