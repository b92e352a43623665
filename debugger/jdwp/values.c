/* Between ids and the machine. */
#include "debugger/jdwp/values.h"

#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/first_code.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/objects.h"

#include <string.h>

enum { TYPE_CLASS = 1, TYPE_INTERFACE, TYPE_ARRAY };
enum { STATUS_PREPARED = 3, STATUS_INITIALISED = 4, STATUS_ERROR = 8 };

/* 0 for an id of a copy that is gone. */
static uint32_t number_of(uint64_t id)
{
    return id >> 32 && (id >> 32 != scratch_machine_generation() || !scratch_machine_show_copy()) ? 0 : (uint32_t)id;
}

jref take_object_or_null(struct exchange *exchange)
{
    uint64_t id = wire_take(exchange, 8);
    jref object = ids_object(number_of(id));
    if (id && !object)
        wire_fail(exchange, JDWP_INVALID_OBJECT);
    return object;
}

jref take_object(struct exchange *exchange)
{
    jref object = take_object_or_null(exchange);
    if (!object)
        wire_fail(exchange, JDWP_INVALID_OBJECT);
    return object;
}

static bool is_instance(jref object, const char *class_name)
{
    for (const struct class *class = class_of(object); class; class = class->super)
        if (strcmp(class->name->text, class_name) == 0 && class->loader == loader_boot())
            return true;
    return false;
}

jref take_instance(struct exchange *exchange, const char *class_name, enum jdwp_error error)
{
    jref object = take_object(exchange);
    if (object && is_instance(object, class_name))
        return object;
    wire_fail(exchange, error);
    return 0;
}

struct class *take_class(struct exchange *exchange)
{
    uint32_t number = number_of(wire_take(exchange, 8));
    struct class *class = number ? ids_class(number) : NULL;
    /* Debuggers take this, and not INVALID_CLASS, for a class that has been unloaded. */
    return class ? class : wire_fail(exchange, JDWP_INVALID_OBJECT);
}

struct method *take_method(struct exchange *exchange)
{
    uint64_t id = wire_take(exchange, 8);
    struct method *method = id ? ids_method(id) : NULL;
    return method && method->info ? method : wire_fail(exchange, JDWP_INVALID_METHODID);
}

struct field *take_field(struct exchange *exchange)
{
    uint64_t id = wire_take(exchange, 8);
    struct field *field = id ? ids_field(id) : NULL;
    return field && field->info ? field : wire_fail(exchange, JDWP_INVALID_FIELDID);
}

const struct thread *take_thread(struct exchange *exchange)
{
    jref object = take_instance(exchange, "java/lang/Thread", JDWP_INVALID_THREAD);
    const struct thread *thread = ids_thread_of(object);
    return thread ? thread : wire_fail(exchange, JDWP_INVALID_THREAD);
}

struct datum take_untagged(struct exchange *exchange, char type)
{
    if (type && strchr("L[stglc", type))
        return datum_of('L', ref_value(take_object_or_null(exchange)));
    if (!type || !strchr("ZBCSIJFD", type)) {
        wire_fail(exchange, JDWP_INVALID_TAG);
        return (struct datum){.type = 'V'};
    }
    uint64_t bits = wire_take(exchange, value_bytes(type));
    return datum_of(type, value_load(&bits, type));
}

struct datum take_value(struct exchange *exchange)
{
    return take_untagged(exchange, (char)wire_take(exchange, 1));
}

void put_object(struct buffer *out, jref object)
{
    uint32_t number = ids_object_id(object);
    wire_put(out, 8, (uint64_t)(number ? scratch_machine_generation_of(number) : 0) << 32 | number);
}

static char tag_of(jref object)
{
    static const struct {
        const char *class_name;
        char tag;
    } tags[] = {{"java/lang/String", 's'},
                {"java/lang/Thread", 't'},
                {"java/lang/ThreadGroup", 'g'},
                {"java/lang/ClassLoader", 'l'},
                {"java/lang/Class", 'c'}};
    for (size_t i = 0; object && i < COUNT_OF(tags); i++)
        if (is_instance(object, tags[i].class_name))
            return tags[i].tag;
    return object && class_of(object)->component ? '[' : 'L';
}

void put_tagged_object(struct buffer *out, jref object)
{
    wire_put(out, 1, (uint8_t)tag_of(object));
    put_object(out, object);
}

void put_value(struct buffer *out, char type, union value value)
{
    if (descriptor_is_reference(type)) {
        put_tagged_object(out, value.ref);
        return;
    }
    wire_put(out, 1, (uint8_t)type);
    if (type != 'V')
        wire_put(out, value_bytes(type), value.bits);
}

void put_java_string(struct buffer *out, jref string)
{
    LOCAL_TEXT(text);
    if (string && object_peek_ref(string, LIBRARY_FIELD(string_bytes)))
        string_to_utf8(string, &text);
    wire_put_bytes(out, text_chars(&text), text.length);
}

void put_tagged_class(struct buffer *out, const struct class *class)
{
    wire_put(out, 1, class->component ? TYPE_ARRAY : class_is_interface(class) ? TYPE_INTERFACE : TYPE_CLASS);
    put_object(out, class->mirror);
}

void put_signature(struct buffer *out, const struct class *class)
{
    LOCAL_TEXT(text);
    if (class->primitive)
        text_printf(&text, "%c", class->primitive);
    else
        text_printf(&text, class->component ? "%s" : "L%s;", class->name->text);
    if (class_element((struct class *)class)->is_hidden)
        *strrchr(text.chars, '+') = '.';
    wire_put_string(out, text_chars(&text));
}

void put_status(struct buffer *out, const struct class *class)
{
    wire_put(out, 4,
             !class->file || class->state == CLASS_LOADED
                 ? 0
                 : STATUS_PREPARED | (class->state == CLASS_INITIALISED ? STATUS_INITIALISED : 0) |
                       (class->state == CLASS_ERRONEOUS ? STATUS_ERROR : 0));
}

void put_location(struct buffer *out, const struct method *method, uint32_t offset)
{
    if (method) {
        put_tagged_class(out, method->holder);
    } else {
        wire_put(out, 1, TYPE_CLASS);
        put_object(out, 0);
    }
    wire_put(out, 8, method ? ids_method_id(method) : 0);
    wire_put(out, 8, !method ? offset : method->access & ACC_NATIVE ? UINT64_MAX : first_code_offset(method, offset));
}

bool is_visible_class(const struct class *class)
{
    return !class->primitive && class->state != CLASS_LOADED;
}
