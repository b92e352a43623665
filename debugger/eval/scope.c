/* Follows javac's conventions for what inner classes capture. */
#include "debugger/eval/scope.h"

#include "vm/classfile/descriptor.h"
#include "vm/inspect/objects.h"

#include <stdlib.h>
#include <string.h>

static const struct field *declared_field(const struct class *class, const char *prefix, const char *name)
{
    for (const struct field *field = class->fields; field != class->fields + class->field_count; field++)
        if (field->info && strncmp(field->name->text, prefix, strlen(prefix)) == 0 &&
            (!name || strcmp(field->name->text + strlen(prefix), name) == 0))
            return field;
    return NULL;
}

const struct field *scope_field(const struct class *class, const char *name)
{
    const struct field *field = NULL;
    for (const struct class *each = class; each && !field; each = each->super)
        field = declared_field(each, "", name);
    for (uint32_t i = 0; i < class->all_interfaces.count && !field; i++)
        field = declared_field(class->all_interfaces.items[i], "", name);
    return field;
}

struct lvalue scope_place_of(jref object, const struct field *field)
{
    jref holder = field->access & ACC_STATIC ? field->holder->mirror : object;
    return (struct lvalue){PLACE_HEAP, field->descriptor->text[0], ids_object_id(holder), field->offset, field};
}

struct class *scope_outer_class(const struct class *class)
{
    const char *dollar = strrchr(class->name->text, '$');
    return dollar ? loader_find_loaded(class->loader,
                                       symbol_intern(class->name->text, (size_t)(dollar - class->name->text)))
                  : NULL;
}

struct lvalue scope_argument(const struct method *method, unsigned index)
{
    uint32_t slot = !(method->access & ACC_STATIC);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type)) {
        if (index-- == 0)
            return (struct lvalue){PLACE_LOCAL, *type, .offset = slot};
        slot += descriptor_slots(*type);
    }
    return (struct lvalue){.kind = PLACE_NONE};
}

static struct lvalue numbered_argument(const struct method *method, const char *name)
{
    struct variable any = variables_of(method);
    const char *digits = strncmp(name, "arg", strlen("arg")) == 0 ? name + strlen("arg") : "";
    size_t length = strlen(digits);
    if (length == 0 || length > strlen("255") || strspn(digits, "0123456789") != length || variables_next(&any))
        return (struct lvalue){.kind = PLACE_NONE};
    return scope_argument(method, (unsigned)strtoul(digits, NULL, 10));
}

/* `object`, which may be null, is an instance of `class`. */
static jref outer_instance(jref object, const struct class *class)
{
    const struct field *outer = declared_field(class, "this$", NULL);
    bool has_outer = object && outer && !(outer->access & ACC_STATIC) && outer->descriptor->text[0] == 'L';
    return has_outer ? object_peek_ref(object, outer->offset) : 0;
}

jref scope_enclosing_instance(const struct frame *frame, const struct class *outer)
{
    jref object = frame_receiver(frame);
    for (const struct class *class = frame->method->holder; class && object; class = scope_outer_class(class)) {
        if (!class_is_subtype(class_of(object), (struct class *)class))
            return 0;
        if (class == outer)
            return object;
        object = outer_instance(object, class);
    }
    return 0;
}

struct lvalue scope_find(const struct frame *frame, const char *name)
{
    for (struct variable each = variables_of(frame->method); variables_next(&each);)
        if (strcmp(each.name, name) == 0 && variable_is_live(&each, frame->offset))
            return (struct lvalue){PLACE_LOCAL, each.type[0], .offset = each.slot};
    jref object = frame_receiver(frame);
    if (object && strcmp(name, "this") == 0)
        return (struct lvalue){PLACE_LOCAL, .type = 'L'};
    for (const struct class *class = frame->method->holder; class; class = scope_outer_class(class)) {
        if (object && !class_is_subtype(class_of(object), (struct class *)class))
            object = 0;
        const struct field *field = scope_field(class, name);
        field = field ? field : declared_field(class, "val$", name);
        if (field && (object || field->access & ACC_STATIC))
            return scope_place_of(object, field);
        object = outer_instance(object, class);
    }
    return numbered_argument(frame->method, name);
}

bool scope_read(const struct frame *frame, struct lvalue place, struct datum *datum)
{
    union value value = NO_VALUE;
    jref holder = ids_object(place.holder);
    if (holder)
        value = object_peek(holder, place.offset, place.type);
    else if (place.kind != PLACE_LOCAL || !frame_read(frame, place.offset, place.type, &value))
        return false;
    *datum = datum_of(place.type, value);
    return true;
}
