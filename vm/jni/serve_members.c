/* Serves JNI's functions for classes, methods and fields. */
#include "vm/classes/class_definition.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/reflection.h"
#include "vm/jni/request.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"

#include <string.h>

static int64_t local_class(struct jni_call *call, const struct class *class)
{
    return class ? jni_local(call, class->mirror) : 0;
}

SERVE(define_class)
{
    const char *name = jni_text_at(call, 0);
    size_t start = strlen(name) + 1, length = call->given.length > start ? call->given.length - start : 0;
    jref loader = operands[0] ? jni_instance(operands[0], KNOWN_CLASS("java/lang/ClassLoader")) : 0;
    return local_class(call,
                       class_define(&(struct class_definition){.loader = loader_of(loader),
                                                               .name = *name ? symbol_of(name) : NULL,
                                                               .bytes = meta_copy(jni_text_at(call, start), length),
                                                               .length = length,
                                                               .source = "DefineClass"}));
}

SERVE(find_class)
{
    const char *name = jni_text_at(call, 0);
    size_t length = strlen(name);
    if (call->given.length == 0)
        return throw_new("java/lang/NoClassDefFoundError", "No class name given").j;
    if (length > UINT16_MAX)
        return throw_new("java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d: %s", UINT16_MAX,
                         name)
            .j;
    /* HotSpot also takes a descriptor, and libraries rely on that. */
    bool is_descriptor = name[0] == 'L' && name[length - 1] == ';';
    struct class *class =
        loader_load(call->loader, is_descriptor ? symbol_intern(name + 1, length - 2) : symbol_of(name));
    return class && class_initialise(class) ? local_class(call, class) : 0;
}

SERVE(superclass)
{
    struct class *class = jni_class(operands[0]);
    return class_is_interface(class) ? 0 : local_class(call, class->super);
}

SERVE(is_assignable)
{
    struct class *class = jni_class(operands[0]), *supertype = jni_class(operands[1]);
    return class->primitive || supertype->primitive ? class == supertype : class_is_subtype(class, supertype);
}

SERVE(object_class)
{
    return local_class(call, class_of(jni_instance(operands[0], NULL)));
}

SERVE(is_instance)
{
    struct class *class = jni_class(operands[1]);
    jref object = jni_handle_object(operands[0]);
    return !object || (!class->primitive && class_is_subtype(class_of(object), class));
}

SERVE(module)
{
    jref mirror = jni_handle_object(operands[0]);
    if (!mirror)
        return throw_new("java/lang/NullPointerException", "class is null").j;
    if (class_of(mirror)->kind != CLASS_MIRROR)
        return throw_new("java/lang/IllegalArgumentException", "Invalid class").j;
    return jni_local(call, module_object(jni_class(operands[0])->module));
}

static int64_t answer_method(struct jni_call *call, struct method *method)
{
    jni_append_shape(&call->answer, method);
    return jni_method_number(method);
}

static struct method *look_up_method(struct class *class, const struct symbol *name, const struct symbol *descriptor)
{
    if (name->text[0] == '<' || class->primitive)
        return class->file ? class_declared_method(class, name, descriptor) : NULL;
    for (struct class *each = class; each; each = each->super) {
        struct method *method = each->file ? class_declared_method(each, name, descriptor) : NULL;
        if (method)
            return method;
    }
    bool conflict;
    return dispatch_find_in_interfaces(class, name, descriptor, &conflict);
}

SERVE(find_method)
{
    struct class *class = jni_class(operands[0]);
    const struct symbol *name = symbol_of(jni_text_at(call, 0));
    const struct symbol *descriptor = symbol_of(jni_text_at(call, name->length + 1));
    if (!class_initialise(class))
        return 0;
    struct method *method = look_up_method(class, name, descriptor);
    if (method && !(method->access & ACC_STATIC) == !operands[1])
        return answer_method(call, method);
    if (class->file)
        throw_new("java/lang/NoSuchMethodError", "%sL%s;.%s%s", operands[1] ? "static " : "", class->name->text,
                  name->text, descriptor->text);
    else
        throw_new("java/lang/NoSuchMethodError", "%s", name->text);
    return 0;
}

SERVE(find_field)
{
    struct class *class = jni_class(operands[0]);
    const struct symbol *name = symbol_of(jni_text_at(call, 0));
    const struct symbol *descriptor = symbol_of(jni_text_at(call, name->length + 1));
    if (!class_initialise(class))
        return 0;
    struct field *field = class->file ? resolve_named_field(NULL, class, name, descriptor) : NULL;
    if (field && !(field->access & ACC_STATIC) == !operands[1])
        return jni_field_number(field);
    exception_take();
    if (operands[1])
        throw_new("java/lang/NoSuchFieldError", "%s", name->text);
    else
        throw_new("java/lang/NoSuchFieldError", "%s.%s %s", class_external_name(class), name->text, descriptor->text);
    return 0;
}

SERVE(method_of_reflection)
{
    struct class *executable = KNOWN_CLASS("java/lang/reflect/Executable");
    struct method *method = executable ? reflection_method(jni_instance(operands[0], executable)) : NULL;
    return method && class_initialise(method->holder) ? answer_method(call, method) : 0;
}

SERVE(field_of_reflection)
{
    struct class *type = KNOWN_CLASS("java/lang/reflect/Field");
    struct field *field = type ? reflection_field(jni_instance(operands[0], type)) : NULL;
    return field && class_initialise(field->holder) ? jni_field_number(field) : 0;
}

SERVE(reflect_method)
{
    return jni_local(call, reflection_new_executable(jni_method_at(operands[0])));
}

SERVE(reflect_field)
{
    return jni_local(call, reflection_new_field(jni_field_at(operands[0])));
}

static jref allocate(struct class *class)
{
    if (class->access & ACC_ABSTRACT)
        return throw_new("java/lang/InstantiationException", "%s", class_external_name(class)).ref;
    if (class->kind == CLASS_MIRROR)
        return throw_new("java/lang/IllegalAccessException", "%s", class_external_name(class)).ref;
    return reflection_allocate(class);
}

SERVE(allocate)
{
    return jni_local(call, allocate(jni_class(operands[0])));
}

/* Nothing collects between reading the arguments and the call. */
static union value call_with_given(struct jni_call *call, struct method *method, int64_t receiver)
{
    if (call->given.length != descriptor_parameter_count(method->descriptor->text) * sizeof(int64_t))
        jni_misuse("called %s with the wrong number of arguments", method->name->text);
    union value slots[method->argument_slots + 1], *slot = slots;
    if (!(method->access & ACC_STATIC))
        *slot++ = ref_value(jni_instance(receiver, method->holder));
    const int64_t *given = (const int64_t *)call->given.chars;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type)) {
        *slot++ = jni_value_in(*type, *given++);
        if (descriptor_slots(*type) == 2)
            *slot++ = NO_VALUE;
    }
    return call_method(method, slots);
}

static int64_t construct(struct jni_call *call, struct class *class, struct method *constructor)
{
    int64_t object = jni_local(call, allocate(class));
    if (object)
        call_with_given(call, constructor, object);
    return exception_pending() ? 0 : object;
}

SERVE(invoke)
{
    struct method *method = jni_method_at(operands[1]);
    if (operands[2] == JNI_INVOKE_NEW)
        return construct(call, jni_class(operands[0]), method);
    if (!(method->access & ACC_STATIC)) {
        if (operands[2] == JNI_INVOKE_STATIC)
            jni_misuse("called the instance method %s as a static one", method->name->text);
        if (!jni_handle_object(operands[0]))
            return throw_null_pointer().j;
        if (operands[2] == JNI_INVOKE_VIRTUAL && method_is_virtual(method))
            method = select_method(class_of(jni_instance(operands[0], method->holder)), method);
    }
    union value result = method ? call_with_given(call, method, operands[0]) : NO_VALUE;
    return exception_pending() ? 0 : jni_value_out(call, *descriptor_return_type(method->descriptor->text), result);
}

/* The object that holds a field which is accessed as `type`. */
static jref field_owner(const struct field *field, int64_t handle, int64_t type)
{
    char declared = field->descriptor->text[0];
    if (descriptor_is_reference(declared) != (type == 'L'))
        jni_misuse("used the field %s, of type %s, as one of another type", field->name->text, field->descriptor->text);
    return field->access & ACC_STATIC ? field->holder->mirror : jni_instance(handle, field->holder);
}

SERVE(get_field)
{
    struct field *field = jni_field_at(operands[1]);
    char type = field->descriptor->text[0];
    return jni_value_out(call, type, object_read(field_owner(field, operands[0], operands[2]), field->offset, type));
}

SERVE(set_field)
{
    struct field *field = jni_field_at(operands[1]);
    char type = field->descriptor->text[0];
    jref owner = field_owner(field, operands[0], operands[2]);
    object_write(owner, field->offset, type, jni_value_in(type, type == 'Z' ? operands[3] & 1 : operands[3]));
    return 0;
}
