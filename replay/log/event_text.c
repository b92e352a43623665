/* Describes events by walking their protobuf descriptors. */
#include "replay/log/event_text.h"

#include "base/printable.h"
#include "base/problem.h"
#include "vm/world/operations.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BYTES_SHOWN = 200 };

const char *event_kind_name_at(size_t index)
{
    for (size_t i = 0; i < event__descriptor.n_fields; i++)
        if (event__descriptor.fields[i].flags & PROTOBUF_C_FIELD_FLAG_ONEOF && index-- == 0)
            return event__descriptor.fields[i].name;
    return NULL;
}

static const ProtobufCFieldDescriptor *kind_field(const Event *event)
{
    return protobuf_c_message_descriptor_get_field(&event__descriptor, event->kind_case);
}

const char *event_kind_name(const Event *event)
{
    return kind_field(event)->name;
}

static json_t *message_json(const ProtobufCMessage *message);

/* Describes the value at `*place`, and moves that past it. */
static json_t *take_value(const ProtobufCFieldDescriptor *field, const char **place)
{
#define TAKE(type) (*(type const *)((*place += sizeof(type)) - sizeof(type)))
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32:
        return json_integer(TAKE(int32_t));
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return json_integer(TAKE(uint32_t));
    case PROTOBUF_C_TYPE_FLOAT:
        return json_real(TAKE(float));
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_real(TAKE(double));
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(TAKE(protobuf_c_boolean));
    case PROTOBUF_C_TYPE_STRING:
        return printable_json(TAKE(char *));
    case PROTOBUF_C_TYPE_MESSAGE:
        return message_json(TAKE(ProtobufCMessage *));
    case PROTOBUF_C_TYPE_BYTES: {
        ProtobufCBinaryData bytes = TAKE(ProtobufCBinaryData);
        return printable_json_bytes(bytes.data, MIN(bytes.len, (size_t)BYTES_SHOWN));
    }
    case PROTOBUF_C_TYPE_ENUM: {
        int number = TAKE(int);
        const ProtobufCEnumValue *known = protobuf_c_enum_descriptor_get_value(field->descriptor, number);
        return known ? json_string(known->name) : json_integer(number);
    }
    default:
        return json_integer(TAKE(int64_t));
    }
#undef TAKE
}

/* NULL if it is absent. */
static json_t *field_json(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    const char *place = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        json_t *array = json_array();
        place = *(char *const *)place;
        for (size_t i = 0; i < *(const size_t *)quantifier; i++)
            json_array_append_new(array, take_value(field, &place));
        return array;
    }
    bool is_pointer = field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE;
    bool is_present = is_pointer ? *(void *const *)place != NULL
                                 : field->label == PROTOBUF_C_LABEL_REQUIRED || *(const protobuf_c_boolean *)quantifier;
    return is_present ? take_value(field, &place) : NULL;
}

static json_t *message_json(const ProtobufCMessage *message)
{
    json_t *object = json_object();
    for (size_t i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        json_t *value = field_json(message, field);
        if (value)
            json_object_set_new(object, field->name, value);
    }
    return object;
}

bool event_file_status(const Event *event, struct world_file_status *status)
{
    if (event->kind_case != EVENT__KIND_WORLD || event->world->operation != WORLD_status ||
        event->world->output.len != sizeof *status)
        return false;
    memcpy(status, event->world->output.data, sizeof *status);
    return true;
}

static json_t *time_json(struct world_file_time time)
{
    return json_sprintf("%" PRId64 ".%09" PRId64, time.seconds, time.nanos);
}

static json_t *file_status_json(const struct world_file_status *status)
{
    return json_pack("{sI so so so sI}", "size", (json_int_t)status->size, "mode",
                     json_sprintf("%" PRIo64, (uint64_t)status->mode), "modified", time_json(status->modified),
                     "changed", time_json(status->changed), "inode", (json_int_t)status->identity.inode);
}

static json_t *body_json(const Event *event)
{
    const ProtobufCFieldDescriptor *field = kind_field(event);
    const char *place = (const char *)event + field->offset;
    json_t *body = take_value(field, &place);
    if (event->kind_case == EVENT__KIND_WORLD) {
        uint32_t operation = event->world->operation;
        if (operation < WORLD_OPERATION_LIMIT && world_operation_info[operation].name)
            json_object_set_new(body, "operation", json_string(world_operation_info[operation].name));
    }
    struct world_file_status status;
    if (event_file_status(event, &status))
        json_object_set_new(body, "output", file_status_json(&status));
    return body;
}

json_t *event_json(const Event *event)
{
    json_t *object = json_pack("{sIsIss}", "tick", (json_int_t)event->tick, "thread", (json_int_t)event->thread, "kind",
                               event_kind_name(event));
    json_object_update_new(object, body_json(event));
    return object;
}

static bool is_plain_word(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] <= ' ' || text[i] == '"' || text[i] == '\\' || text[i] == 0x7f)
            return false;
    return length > 0;
}

char *event_line(const Event *event)
{
    char *line = NULL;
    size_t length;
    FILE *stream = problem_require_memory(open_memstream(&line, &length));
    fputs(event_kind_name(event), stream);
    json_t *body = body_json(event), *value;
    const char *name;
    json_object_foreach(body, name, value)
    {
        if (json_is_array(value) && !json_array_size(value))
            continue;
        fprintf(stream, " %s=", name);
        if (json_is_string(value) && is_plain_word(json_string_value(value), json_string_length(value)))
            fputs(json_string_value(value), stream);
        else
            json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII);
    }
    json_decref(body);
    fclose(stream);
    return problem_require_memory(line);
}
