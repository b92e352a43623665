/* The natives that list a class's fields, methods and record components, and those of the objects that they return.
 * Members come in class-file order. */
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classfile/bytecode.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

#define CLASS "java/lang/Class"
#define PARAMETER "java/lang/reflect/Parameter"

/* One kind of member, by position in its class. */
struct listing {
    struct class *class;
    uint32_t count;
    uint16_t required_access;
    bool (*includes)(const struct listing *listing, uint32_t index);
    jref (*make)(const struct listing *listing, uint32_t index);
};

static union value list_members(struct class *type, const struct listing *listing)
{
    if (!type || !class_link(listing->class))
        return NO_VALUE;
    int32_t length = 0;
    for (uint32_t i = 0; i < listing->count; i++)
        length += listing->includes(listing, i);
    jref array = array_new_of(type, length);
    ROOTED(array);
    for (uint32_t i = 0, filled = 0; array && i < listing->count; i++) {
        if (!listing->includes(listing, i))
            continue;
        jref member = listing->make(listing, i);
        if (!member)
            return NO_VALUE;
        array_set_ref(array, (int32_t)filled++, member);
    }
    return ref_value(array);
}

static bool has_access(const struct listing *listing, uint16_t access)
{
    return (access & listing->required_access) == listing->required_access;
}

static bool includes_field(const struct listing *listing, uint32_t index)
{
    const struct field *field = &listing->class->fields[index];
    return field->info && has_access(listing, field->access);
}

static bool includes_method(const struct listing *listing, uint32_t index)
{
    const struct method *method = &listing->class->methods[index];
    return method->name->text[0] != '<' && has_access(listing, method->access);
}

static bool includes_constructor(const struct listing *listing, uint32_t index)
{
    const struct method *method = &listing->class->methods[index];
    return method->name == SYMBOL("<init>") && has_access(listing, method->access);
}

static bool includes_component(const struct listing *listing, uint32_t index)
{
    return index < listing->class->file->component_count;
}

static jref make_field(const struct listing *listing, uint32_t index)
{
    return reflection_new_field(&listing->class->fields[index]);
}

static jref make_executable(const struct listing *listing, uint32_t index)
{
    return reflection_new_executable(&listing->class->methods[index]);
}

static jref make_component(const struct listing *listing, uint32_t index)
{
    return reflection_new_record_component(listing->class, &listing->class->file->components[index]);
}

NATIVE(class_get_fields, CLASS ".getDeclaredFields0(Z)[Ljava/lang/reflect/Field;")
{
    struct class *class = mirror_class(args[0].ref);
    struct listing listing = {class, class->field_count, args[1].i ? ACC_PUBLIC : 0, includes_field, make_field};
    return list_members(KNOWN_CLASS("java/lang/reflect/Field"), &listing);
}

NATIVE(class_get_methods, CLASS ".getDeclaredMethods0(Z)[Ljava/lang/reflect/Method;")
{
    struct class *class = mirror_class(args[0].ref);
    struct listing listing = {class, class->method_count, args[1].i ? ACC_PUBLIC : 0, includes_method, make_executable};
    return list_members(KNOWN_CLASS("java/lang/reflect/Method"), &listing);
}

NATIVE(class_get_constructors, CLASS ".getDeclaredConstructors0(Z)[Ljava/lang/reflect/Constructor;")
{
    struct class *class = mirror_class(args[0].ref);
    struct listing listing = {class, class->method_count, args[1].i ? ACC_PUBLIC : 0, includes_constructor,
                              make_executable};
    return list_members(KNOWN_CLASS("java/lang/reflect/Constructor"), &listing);
}

NATIVE(class_get_record_components, CLASS ".getRecordComponents0()[Ljava/lang/reflect/RecordComponent;")
{
    struct class *class = mirror_class(args[0].ref);
    if (!class->file || !class->file->is_record)
        return NO_VALUE;
    struct listing listing = {class, class->file->component_count, 0, includes_component, make_component};
    return list_members(KNOWN_CLASS("java/lang/reflect/RecordComponent"), &listing);
}

NATIVE(field_get_type_annotations, "java/lang/reflect/Field.getTypeAnnotationBytes0()[B")
{
    return ref_value(reflection_attribute_bytes(reflection_field(args[0].ref)->info->member.type_annotations));
}

NATIVE(executable_get_type_annotations, "java/lang/reflect/Executable.getTypeAnnotationBytes0()[B")
{
    return ref_value(reflection_attribute_bytes(reflection_method(args[0].ref)->info->member.type_annotations));
}

/* The parser leaves the entries of MethodParameters unchecked, as the specification asks. */
static jref parameter_name(const struct classfile *file, uint16_t index)
{
    if (index >= file->constant_count)
        return throw_new("java/lang/IllegalArgumentException", "Constant pool index out of bounds").ref;
    if (index && file->tags[index] != CONSTANT_UTF8)
        return throw_new("java/lang/IllegalArgumentException", "Wrong type at constant pool index").ref;
    return index ? string_new(file->constants[index].utf8->text) : 0;
}

NATIVE(executable_get_parameters, "java/lang/reflect/Executable.getParameters0()[Ljava/lang/reflect/Parameter;")
{
    const struct method *method = reflection_method(args[0].ref);
    const uint8_t *list = method->info->parameters.bytes;
    struct class *type = list ? KNOWN_CLASS(PARAMETER) : NULL;
    jref array = type ? array_new_of(type, list[0]) : 0, name = 0;
    ROOTED(array);
    ROOTED(name);
    for (int32_t i = 0; array && i < list[0]; i++) {
        const uint8_t *entry = list + 1 + 4 * (size_t)i;
        name = parameter_name(method->holder->file, read_u2(entry));
        jref parameter = exception_pending() ? 0 : reflection_allocate(type);
        if (!parameter)
            return NO_VALUE;
        object_set_ref(parameter, KNOWN_FIELD(PARAMETER, "name"), name);
        object_set_ref(parameter, KNOWN_FIELD(PARAMETER, "executable"), args[0].ref);
        OBJECT_FIELD(int32_t, parameter, KNOWN_FIELD(PARAMETER, "modifiers")) = read_u2(entry + 2);
        OBJECT_FIELD(int32_t, parameter, KNOWN_FIELD(PARAMETER, "index")) = i;
        array_set_ref(array, i, parameter);
    }
    return ref_value(array);
}

NATIVE_ALIAS(native_do_nothing, "java/io/ObjectStreamClass.initNative()V");

/* Like HotSpot, which asks through JNI, this initialises the class. */
NATIVE(stream_class_has_initialiser, "java/io/ObjectStreamClass.hasStaticInitializer(Ljava/lang/Class;)Z")
{
    struct class *class = mirror_class(args[0].ref);
    return bool_value(class_initialise(class) && class_declared_method(class, SYMBOL("<clinit>"), SYMBOL("()V")));
}
