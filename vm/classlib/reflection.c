/* Makes the objects of java.lang.reflect. As on HotSpot no constructor runs: the VM fills in the fields. */
#include "vm/classlib/reflection.h"

#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/known_field.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"
#include "vm/threads/reentry.h"

#include <string.h>

#define METHOD "java/lang/reflect/Method"
#define CONSTRUCTOR "java/lang/reflect/Constructor"
#define FIELD "java/lang/reflect/Field"
#define COMPONENT "java/lang/reflect/RecordComponent"

/* The offset of a field that Method and Constructor both have. */
#define EXECUTABLE_FIELD(is_constructor, name) \
    ((is_constructor) ? KNOWN_FIELD(CONSTRUCTOR, name) : KNOWN_FIELD(METHOD, name))

static bool names_a_method(jref executable)
{
    const struct symbol *name = executable ? class_of(executable)->name : NULL;
    if (name != SYMBOL(METHOD) && name != SYMBOL(CONSTRUCTOR))
        return false;
    jref holder = object_ref(executable, EXECUTABLE_FIELD(name == SYMBOL(CONSTRUCTOR), "clazz"));
    uint32_t slot = OBJECT_FIELD(uint32_t, executable, EXECUTABLE_FIELD(name == SYMBOL(CONSTRUCTOR), "slot"));
    return holder && class_of(holder)->kind == CLASS_MIRROR && slot < mirror_class(holder)->method_count;
}

struct method *reflection_method(jref executable)
{
    reentry_require(!is_reentering() || names_a_method(executable));
    bool is_constructor = class_of(executable)->name == SYMBOL(CONSTRUCTOR);
    struct class *holder = mirror_class(object_ref(executable, EXECUTABLE_FIELD(is_constructor, "clazz")));
    return &holder->methods[OBJECT_FIELD(int32_t, executable, EXECUTABLE_FIELD(is_constructor, "slot"))];
}

struct field *reflection_field(jref field)
{
    struct class *holder = mirror_class(object_ref(field, KNOWN_FIELD(FIELD, "clazz")));
    return &holder->fields[OBJECT_FIELD(int32_t, field, KNOWN_FIELD(FIELD, "slot"))];
}

bool reflection_is_trusted_final(const struct field *field)
{
    const struct class *holder = field->holder;
    return field->access & ACC_FINAL &&
           (field->access & ACC_STATIC || holder->is_hidden || reflection_is_record(holder));
}

bool reflection_is_record(const struct class *class)
{
    return class->file && class->file->is_record && class->access & ACC_FINAL &&
           class->super->name == SYMBOL("java/lang/Record");
}

jref reflection_attribute_bytes(struct attribute attribute)
{
    return attribute.bytes ? array_new_bytes(attribute.bytes, attribute.length) : 0;
}

jref reflection_parameter_types(struct loader *loader, const struct symbol *descriptor)
{
    struct class_list types = {0};
    for (const char *type = descriptor->text + 1; *type != ')' && !exception_pending(); type = descriptor_skip(type))
        vector_push(&types, loader_load_type(loader, type));
    return mirror_array_from_list(&types);
}

static jref exception_types(const struct method *method)
{
    const uint8_t *list = method->info->exceptions.bytes;
    struct class_list types = {0};
    for (size_t i = 0; list && i < read_u2(list) && !exception_pending(); i++)
        vector_push(&types, resolve_class(method->holder, read_u2(list + 2 + 2 * i)));
    return mirror_array_from_list(&types);
}

static jref type_mirror(const struct class *user, const char *type)
{
    struct class *class = loader_load_type(user->loader, type);
    return class ? class->mirror : 0;
}

static jref optional_string(const struct symbol *symbol)
{
    return symbol ? string_from_utf8(symbol->text, symbol->length) : 0;
}

jref reflection_allocate(struct class *class)
{
    return class && class_initialise(class) ? object_new(class) : 0;
}

/* `object` points to a root, so that `value` may be computed by a call that collects. False if that call threw. */
static bool store(const jref *object, uint32_t offset, jref value)
{
    object_set_ref(*object, offset, value);
    return !exception_pending();
}

static bool fill_method(const jref *object, const struct method *method)
{
    return store(object, KNOWN_FIELD(METHOD, "name"), string_intern_symbol(method->holder, method->name)) &&
           store(object, KNOWN_FIELD(METHOD, "returnType"),
                 type_mirror(method->holder, descriptor_return_type(method->descriptor->text))) &&
           store(object, KNOWN_FIELD(METHOD, "annotationDefault"),
                 reflection_attribute_bytes(method->info->annotation_default));
}

jref reflection_new_executable(struct method *method)
{
    enum { METHOD_MODIFIERS = 0x1dff };
    bool is_constructor = method->name == SYMBOL("<init>");
    jref object = reflection_allocate(is_constructor ? KNOWN_CLASS(CONSTRUCTOR) : KNOWN_CLASS(METHOD));
    if (!object)
        return 0;
    ROOTED(object);
    const struct method_info *info = method->info;
    struct class *holder = method->holder;
    OBJECT_FIELD(int32_t, object, EXECUTABLE_FIELD(is_constructor, "slot")) = (int32_t)(method - holder->methods);
    OBJECT_FIELD(int32_t, object, EXECUTABLE_FIELD(is_constructor, "modifiers")) = method->access & METHOD_MODIFIERS;
    bool filled =
        store(&object, EXECUTABLE_FIELD(is_constructor, "clazz"), holder->mirror) &&
        store(&object, EXECUTABLE_FIELD(is_constructor, "parameterTypes"),
              reflection_parameter_types(holder->loader, method->descriptor)) &&
        (is_constructor || fill_method(&object, method)) &&
        store(&object, EXECUTABLE_FIELD(is_constructor, "exceptionTypes"), exception_types(method)) &&
        store(&object, EXECUTABLE_FIELD(is_constructor, "signature"), optional_string(info->member.signature)) &&
        store(&object, EXECUTABLE_FIELD(is_constructor, "annotations"),
              reflection_attribute_bytes(info->member.annotations)) &&
        store(&object, EXECUTABLE_FIELD(is_constructor, "parameterAnnotations"),
              reflection_attribute_bytes(info->parameter_annotations));
    return filled ? object : 0;
}

jref reflection_new_field(struct field *field)
{
    enum { FIELD_MODIFIERS = 0x50df };
    jref object = reflection_allocate(KNOWN_CLASS(FIELD));
    if (!object)
        return 0;
    ROOTED(object);
    const struct member_info *info = &field->info->member;
    OBJECT_FIELD(int32_t, object, KNOWN_FIELD(FIELD, "slot")) = (int32_t)(field - field->holder->fields);
    OBJECT_FIELD(int32_t, object, KNOWN_FIELD(FIELD, "modifiers")) = field->access & FIELD_MODIFIERS;
    OBJECT_FIELD(bool, object, KNOWN_FIELD(FIELD, "trustedFinal")) = reflection_is_trusted_final(field);
    bool filled = store(&object, KNOWN_FIELD(FIELD, "clazz"), field->holder->mirror) &&
                  store(&object, KNOWN_FIELD(FIELD, "name"), string_intern_symbol(field->holder, field->name)) &&
                  store(&object, KNOWN_FIELD(FIELD, "type"), type_mirror(field->holder, field->descriptor->text)) &&
                  store(&object, KNOWN_FIELD(FIELD, "signature"), optional_string(info->signature)) &&
                  store(&object, KNOWN_FIELD(FIELD, "annotations"), reflection_attribute_bytes(info->annotations));
    return filled ? object : 0;
}

static jref new_accessor(const struct class *record, const struct member_info *component)
{
    LOCAL_TEXT(descriptor);
    text_printf(&descriptor, "()%s", component->descriptor->text);
    struct method *accessor = class_declared_method(record, component->name, symbol_of(text_chars(&descriptor)));
    return accessor ? reflection_new_executable(accessor) : 0;
}

jref reflection_new_record_component(struct class *record, const struct member_info *component)
{
    jref object = reflection_allocate(KNOWN_CLASS(COMPONENT));
    if (!object)
        return 0;
    ROOTED(object);
    bool filled =
        store(&object, KNOWN_FIELD(COMPONENT, "clazz"), record->mirror) &&
        store(&object, KNOWN_FIELD(COMPONENT, "name"), string_intern_symbol(record, component->name)) &&
        store(&object, KNOWN_FIELD(COMPONENT, "type"), type_mirror(record, component->descriptor->text)) &&
        store(&object, KNOWN_FIELD(COMPONENT, "accessor"), new_accessor(record, component)) &&
        store(&object, KNOWN_FIELD(COMPONENT, "signature"),
              component->signature ? string_intern_symbol(record, component->signature) : 0) &&
        store(&object, KNOWN_FIELD(COMPONENT, "annotations"), reflection_attribute_bytes(component->annotations)) &&
        store(&object, KNOWN_FIELD(COMPONENT, "typeAnnotations"),
              reflection_attribute_bytes(component->type_annotations));
    return filled ? object : 0;
}

bool reflection_widen(union value *value, char from, char to)
{
    static const char ladder[] = "BSIJFD";
    if (from == to)
        return true;
    /* A char widens as a short does, but neither becomes the other. */
    const char *from_rung = strchr(ladder, from == 'C' ? 'S' : from), *to_rung = strchr(ladder, to);
    if (!from_rung || !to_rung || from_rung >= to_rung)
        return false;
    int64_t whole = from == 'J' ? value->j : value->i;
    if (to == 'J')
        *value = long_value(whole);
    else if (to == 'F')
        *value = float_value((float)whole);
    else if (to == 'D')
        *value = double_value(from == 'F' ? (double)value->f : (double)whole);
    return true;
}
