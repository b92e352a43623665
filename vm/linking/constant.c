/* Resolves loadable constants, with the class library's help for those of java.lang.invoke. */
#include "vm/linking/constant.h"

#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/reflection.h"
#include "vm/classlib/upcalls.h"
#include "vm/linking/access.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"
#include "vm/threads/call.h"

static struct class *load_accessible_type(struct class *from, const char *type)
{
    struct class *class = loader_load_type(from->loader, type);
    return class && access_check_class(from, class) ? class : NULL;
}

jref constant_method_type(struct class *class, const struct symbol *descriptor)
{
    jref parameters =
        array_new_of(KNOWN_CLASS("java/lang/Class"), (int32_t)descriptor_parameter_count(descriptor->text));
    if (!parameters)
        return 0;
    ROOTED(parameters);
    const char *type = descriptor->text + 1;
    for (int32_t i = 0; *type != ')'; type = descriptor_skip(type), i++) {
        struct class *parameter = load_accessible_type(class, type);
        if (!parameter)
            return 0;
        array_set_ref(parameters, i, parameter->mirror);
    }
    struct class *result = load_accessible_type(class, type + 1);
    if (!result)
        return 0;
    return upcall(UPCALL_link_method_type, result->mirror, parameters).ref;
}

/* A MethodType for a method's descriptor, a Class for a field's. */
static jref member_type(struct class *class, uint16_t index)
{
    const struct symbol *descriptor = constant_member_descriptor(class->file, index);
    if (descriptor->text[0] == '(')
        return constant_method_type(class, descriptor);
    struct class *type = load_accessible_type(class, descriptor->text);
    return type ? type->mirror : 0;
}

static jref resolve_method_handle(struct class *class, uint16_t index)
{
    const struct classfile *file = class->file;
    uint16_t member = file->constants[index].second;
    struct class *holder = resolve_class(class, file->constants[member].first);
    if (!holder)
        return 0;
    if (file->tags[member] != CONSTANT_FIELD &&
        class_is_interface(holder) != (file->tags[member] == CONSTANT_INTERFACE_METHOD))
        return throw_new("java/lang/IncompatibleClassChangeError",
                         "Inconsistent constant pool data in classfile for class %s. Method '%s%s' at index %u is %s",
                         class_external_name(holder), constant_member_name(file, member)->text,
                         constant_member_descriptor(file, member)->text, index,
                         class_is_interface(holder) ? "CONSTANT_MethodRef and should be CONSTANT_InterfaceMethodRef"
                                                    : "CONSTANT_InterfaceMethodRef and should be CONSTANT_MethodRef")
            .ref;
    jref type = member_type(class, member);
    ROOTED(type);
    jref name = type ? string_intern_symbol(class, constant_member_name(file, member)) : 0;
    if (!name)
        return 0;
    return upcall(UPCALL_link_method_handle, class->mirror, file->constants[index].first, holder->mirror, name, type)
        .ref;
}

static jref boxed_constant(struct class *class, uint16_t index)
{
    uint8_t tag = class->file->tags[index];
    if (tag >= CONSTANT_INTEGER && tag <= CONSTANT_DOUBLE)
        return object_box(
            "IFJD" [tag - CONSTANT_INTEGER], (union value) { .bits = class->file->constants[index].bits });
    jref *cell = constant_resolve(class, index);
    return cell ? *cell : 0;
}

static jref bootstrap_arguments(struct class *class, const struct bootstrap_info *bootstrap)
{
    jref arguments =
        bootstrap->argument_count ? array_new_of(KNOWN_CLASS("java/lang/Object"), bootstrap->argument_count) : 0;
    ROOTED(arguments);
    for (size_t i = 0; i < bootstrap->argument_count && !exception_pending(); i++) {
        jref argument = boxed_constant(class, read_u2(bootstrap->arguments + 2 * i));
        array_set_ref(arguments, (int32_t)i, argument);
    }
    return arguments;
}

bool constant_prepare_bootstrap(struct class *class, uint16_t index, struct bootstrap_call *call)
{
    const struct bootstrap_info *bootstrap = &class->file->bootstraps[class->file->constants[index].first];
    const jref *method = constant_resolve(class, bootstrap->method_handle);
    jref name = method ? string_intern_symbol(class, constant_member_name(class->file, index)) : 0;
    ROOTED(name);
    jref type = name ? member_type(class, index) : 0;
    ROOTED(type);
    jref arguments = type ? bootstrap_arguments(class, bootstrap) : 0;
    if (!method || exception_pending())
        return false;
    *call = (struct bootstrap_call){*method, name, type, arguments};
    return true;
}

void constant_fail_bootstrap(struct class *class, uint64_t key)
{
    if (!exception_pending_is("java/lang/Error"))
        throw_wrapped("java/lang/BootstrapMethodError", "bootstrap method initialization exception");
    resolve_remember_failure(class, key);
}

static jref resolve_dynamic(struct class *class, uint16_t index)
{
    struct bootstrap_call call;
    if (!constant_prepare_bootstrap(class, index, &call))
        return 0;
    return upcall(UPCALL_link_dynamic_constant, class->mirror, index, call.method, call.name, call.type, call.arguments)
        .ref;
}

static jref resolve_invoke_constant(struct class *class, uint16_t index)
{
    /* A dynamic constant may name itself among its arguments. */
    if (resolve_repeat_failure(class, index) || !call_depth_enter())
        return 0;
    uint8_t tag = class->file->tags[index];
    jref value = tag == CONSTANT_METHOD_TYPE     ? constant_method_type(class, constant_text(class->file, index))
                 : tag == CONSTANT_METHOD_HANDLE ? resolve_method_handle(class, index)
                                                 : resolve_dynamic(class, index);
    call_depth_leave();
    if (exception_pending())
        constant_fail_bootstrap(class, index);
    return value;
}

jref *constant_resolve(struct class *class, uint16_t index)
{
    if (class->file->tags[index] == CONSTANT_CLASS) {
        struct class *resolved = resolve_class(class, index);
        return resolved ? &resolved->mirror : NULL;
    }
    jref **cell = &class->resolved[index].cell;
    if (*cell)
        return *cell;
    jref value = class->file->tags[index] == CONSTANT_STRING
                     ? string_intern_symbol(class, constant_text(class->file, index))
                     : resolve_invoke_constant(class, index);
    if (exception_pending())
        return NULL;
    /* Of two threads that resolve a constant at once, the first to finish wins. */
    if (!*cell) {
        *cell = class_new_root(class);
        **cell = value;
    }
    return *cell;
}
