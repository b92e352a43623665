/* The commands about classes and methods. */
#include "debugger/core/frames.h"
#include "debugger/jdwp/commands.h"
#include "vm/classfile/bytecode.h"

#include <string.h>

enum { FIRST_WITH_GENERIC = 13, VARIABLES_WITH_GENERIC = 5, CONSTANT_POOL_START = 10 };

#define SYNTHETIC_BITS 0xf0000000U

static const char *text_or_null(const struct symbol *symbol)
{
    return symbol ? symbol->text : NULL;
}

/* Fails for an array or a primitive. */
static const struct classfile *take_class_file(struct exchange *exchange)
{
    const struct class *class = take_class(exchange);
    return class && class->file ? class->file : wire_fail(exchange, JDWP_ABSENT_INFORMATION);
}

JDWP(type_signature)
{
    const struct class *class = take_class(exchange);
    if (!class)
        return;
    put_signature(OUT, class);
    if (exchange->command >= FIRST_WITH_GENERIC)
        wire_put_string(OUT, class->file ? text_or_null(class->file->signature) : NULL);
}

JDWP(type_loader)
{
    const struct class *class = take_class(exchange);
    if (class)
        put_object(OUT, loader_object(class->loader));
}

JDWP(type_module)
{
    const struct class *class = take_class(exchange);
    if (class)
        put_object(OUT, module_object(class->module));
}

JDWP(type_modifiers)
{
    struct class *class = take_class(exchange);
    if (class)
        wire_put(OUT, 4, (uint32_t)class_modifiers(class) | (class->file ? class->access & ACC_SUPER : 0));
}

static void put_member(struct exchange *exchange, uint64_t id, const struct member_info *member)
{
    wire_put(OUT, 8, id);
    wire_put_string(OUT, member->name->text);
    wire_put_string(OUT, member->descriptor->text);
    if (exchange->command >= FIRST_WITH_GENERIC)
        wire_put_string(OUT, text_or_null(member->signature));
    wire_put(OUT, 4, member->access | (member->access & ACC_SYNTHETIC ? SYNTHETIC_BITS : 0));
}

JDWP(type_fields)
{
    const struct class *class = take_class(exchange);
    struct wire_list list = wire_list_begin(OUT);
    for (uint32_t i = 0; class && i < class->field_count && class->fields[i].info; i++) {
        wire_list_add(&list);
        put_member(exchange, ids_field_id(&class->fields[i]), &class->fields[i].info->member);
    }
}

JDWP(type_methods)
{
    const struct class *class = take_class(exchange);
    struct wire_list list = wire_list_begin(OUT);
    for (uint32_t i = 0; class && i < class->method_count && class->methods[i].info; i++) {
        wire_list_add(&list);
        put_member(exchange, ids_method_id(&class->methods[i]), &class->methods[i].info->member);
    }
}

JDWP(type_source_file)
{
    const struct classfile *file = take_class_file(exchange);
    if (file && file->source_file)
        wire_put_string(OUT, file->source_file->text);
    else
        wire_fail(exchange, JDWP_ABSENT_INFORMATION);
}

JDWP(type_debug_extension)
{
    const struct classfile *file = take_class_file(exchange);
    if (file && file->source_debug_extension.bytes)
        wire_put_bytes(OUT, file->source_debug_extension.bytes, file->source_debug_extension.length);
    else
        wire_fail(exchange, JDWP_ABSENT_INFORMATION);
}

JDWP(type_version)
{
    const struct classfile *file = take_class_file(exchange);
    wire_put(OUT, 4, file ? file->major_version : 0);
    wire_put(OUT, 4, file ? file->minor_version : 0);
}

JDWP(type_constant_pool)
{
    const struct classfile *file = take_class_file(exchange);
    if (!file)
        return;
    /* With the tag. Names of modules and packages are not in a class's pool. */
    static const uint8_t sizes[] = {[CONSTANT_UTF8] = 3,
                                    [CONSTANT_INTEGER] = 5,
                                    [CONSTANT_FLOAT] = 5,
                                    [CONSTANT_LONG] = 9,
                                    [CONSTANT_DOUBLE] = 9,
                                    [CONSTANT_CLASS] = 3,
                                    [CONSTANT_STRING] = 3,
                                    [CONSTANT_FIELD] = 5,
                                    [CONSTANT_METHOD] = 5,
                                    [CONSTANT_NAME_AND_TYPE] = 5,
                                    [CONSTANT_INTERFACE_METHOD] = 5,
                                    [CONSTANT_METHOD_HANDLE] = 4,
                                    [CONSTANT_METHOD_TYPE] = 3,
                                    [CONSTANT_INVOKE_DYNAMIC] = 5,
                                    [CONSTANT_DYNAMIC] = 5};
    const uint8_t *start = file->bytes + CONSTANT_POOL_START, *at = start;
    uint16_t count = read_u2(start - 2);
    for (uint32_t i = 1; i < count && *at < sizeof sizes; i++) {
        i += *at == CONSTANT_LONG || *at == CONSTANT_DOUBLE;
        at += sizes[*at] + (*at == CONSTANT_UTF8 ? read_u2(at + 1) : 0);
    }
    wire_put(OUT, 4, count);
    wire_put_bytes(OUT, start, (size_t)(at - start));
}

JDWP(type_nested)
{
    const struct class *outer = take_class(exchange);
    struct wire_list list = wire_list_begin(OUT);
    for (struct class_walk walk = {0}; outer && ids_next_class(&walk);) {
        const char *name = walk.class->name->text, *rest = name + outer->name->length;
        if (!is_visible_class(walk.class) || walk.class->loader != outer->loader ||
            strncmp(name, outer->name->text, outer->name->length) != 0 || *rest != '$' || strchr(rest + 1, '$'))
            continue;
        wire_list_add(&list);
        put_tagged_class(OUT, walk.class);
    }
}

JDWP(type_status)
{
    const struct class *class = take_class(exchange);
    if (class)
        put_status(OUT, class);
}

JDWP(type_interfaces)
{
    const struct class *class = take_class(exchange);
    uint32_t count = class && class->file ? class->interface_count : 0;
    wire_put(OUT, 4, count);
    for (uint32_t i = 0; i < count; i++)
        put_object(OUT, class->interfaces[i]->mirror);
}

JDWP(type_superclass)
{
    const struct class *class = take_class(exchange);
    put_object(OUT, class && class->super && !class_is_interface(class) ? class->super->mirror : 0);
}

JDWP(type_mirror)
{
    const struct class *class = take_class(exchange);
    put_object(OUT, class ? class->mirror : 0);
}

JDWP(mirror_type)
{
    jref mirror = take_instance(exchange, "java/lang/Class", JDWP_INVALID_OBJECT);
    if (mirror && mirror_class(mirror))
        put_tagged_class(OUT, mirror_class(mirror));
    else
        wire_fail(exchange, JDWP_INVALID_OBJECT);
}

static struct method *take_class_and_method(struct exchange *exchange)
{
    take_class(exchange);
    return take_method(exchange);
}

JDWP(method_lines)
{
    const struct method *method = take_class_and_method(exchange);
    if (!method)
        return;
    const struct method_info *info = method->info;
    if (method->access & ACC_NATIVE)
        wire_fail(exchange, JDWP_NATIVE_METHOD);
    wire_put(OUT, 8, info->code ? 0 : UINT64_MAX);
    wire_put(OUT, 8, info->code ? info->code_length - 1 : UINT64_MAX);
    struct wire_list list = wire_list_begin(OUT);
    struct code_table table = code_table_open(method->holder->file, info, SYMBOL("LineNumberTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));) {
        wire_list_add(&list);
        wire_put(OUT, 8, read_u2(entry));
        wire_put(OUT, 4, read_u2(entry + 2));
    }
}

static const char *generic_type(const struct method *method, const struct variable *variable)
{
    for (struct variable each = variables_generic_of(method); variables_next(&each);)
        if (each.slot == variable->slot && each.start == variable->start)
            return each.type;
    return NULL;
}

JDWP(method_variables)
{
    const struct method *method = take_class_and_method(exchange);
    if (!method)
        return;
    if (method->access & ACC_NATIVE)
        wire_fail(exchange, JDWP_NATIVE_METHOD);
    wire_put(OUT, 4, descriptor_parameter_slots(method->descriptor->text) + !(method->access & ACC_STATIC));
    struct wire_list list = wire_list_begin(OUT);
    for (struct variable each = variables_of(method); variables_next(&each);) {
        wire_list_add(&list);
        wire_put(OUT, 8, each.start);
        wire_put_string(OUT, each.name);
        wire_put_string(OUT, each.type);
        if (exchange->command == VARIABLES_WITH_GENERIC)
            wire_put_string(OUT, generic_type(method, &each));
        wire_put(OUT, 4, each.length);
        wire_put(OUT, 4, each.slot);
    }
    if (!list.count && (method->info->max_locals || !method->info->code))
        wire_fail(exchange, JDWP_ABSENT_INFORMATION);
}

JDWP(method_bytecodes)
{
    const struct method *method = take_class_and_method(exchange);
    if (method)
        wire_put_bytes(OUT, method->info->code, method->info->code_length);
}

JDWP(method_is_obsolete)
{
    take_class_and_method(exchange);
    wire_put(OUT, 1, false);
}
