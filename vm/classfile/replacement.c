/* Compares a replacement with its class file, and merges the two. */
#include "vm/classfile/replacement.h"

#include "vm/arena/pool.h"
#include "vm/classfile/bytecode.h"

#include <string.h>

/* Comparing. */

static bool is_same_member(const struct member_info *one, const struct member_info *other)
{
    return one->name == other->name && one->descriptor == other->descriptor;
}

struct method_info *replacement_find_method(const struct classfile *replacement, const struct method_info *method)
{
    for (uint32_t i = 0; i < replacement->method_count; i++)
        if (is_same_member(&replacement->methods[i].member, &method->member))
            return &replacement->methods[i];
    return NULL;
}

static const struct symbol *class_name(const struct classfile *file, uint16_t index)
{
    return index ? constant_text(file, index) : NULL;
}

static bool has_same_supertypes(const struct classfile *file, const struct classfile *replacement)
{
    bool same = class_name(file, file->super_class) == class_name(replacement, replacement->super_class) &&
                file->interface_count == replacement->interface_count;
    for (uint32_t i = 0; same && i < file->interface_count; i++)
        same = class_name(file, file->interfaces[i]) == class_name(replacement, replacement->interfaces[i]);
    return same;
}

static bool has_same_fields(const struct classfile *file, const struct classfile *replacement)
{
    bool same = file->field_count == replacement->field_count;
    for (uint32_t i = 0; same && i < file->field_count; i++) {
        const struct member_info *field = &file->fields[i].member, *revised = &replacement->fields[i].member;
        same = is_same_member(field, revised) && field->access == revised->access;
    }
    return same;
}

const char *replacement_forbidden_change(const struct classfile *file, const struct classfile *replacement)
{
    if (!has_same_supertypes(file, replacement))
        return "change superclass or interfaces";
    if (file->access != replacement->access)
        return "change the class modifiers";
    if (class_name(file, file->nest_host) != class_name(replacement, replacement->nest_host) ||
        file->nest_members.length != replacement->nest_members.length || file->is_record != replacement->is_record ||
        file->permitted_subclasses.length != replacement->permitted_subclasses.length)
        return "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute";
    if (!has_same_fields(file, replacement))
        return "change the schema (add/remove fields)";
    if (replacement->method_count > file->method_count)
        return "add a method";
    for (uint32_t i = 0; i < file->method_count; i++) {
        const struct method_info *revised = replacement_find_method(replacement, &file->methods[i]);
        if (!revised)
            return "delete a method";
        if (revised->member.access != file->methods[i].member.access)
            return "change method modifiers";
    }
    return NULL;
}

static bool are_equal(const void *one, const void *other, size_t length)
{
    return length == 0 || memcmp(one, other, length) == 0;
}

bool replacement_keeps_constants(const struct classfile *file, const struct classfile *replacement)
{
    enum { COUNT_OFFSET = 8 };
    size_t count = read_u2(file->bytes + COUNT_OFFSET);
    bool same = count <= replacement->constant_count && are_equal(file->tags, replacement->tags, count) &&
                are_equal(file->constants, replacement->constants, count * sizeof *file->constants);
    for (size_t i = 0; same && i < count; i++) {
        if (file->tags[i] != CONSTANT_DYNAMIC && file->tags[i] != CONSTANT_INVOKE_DYNAMIC)
            continue;
        const struct bootstrap_info *one = &file->bootstraps[file->constants[i].first];
        const struct bootstrap_info *other = &replacement->bootstraps[file->constants[i].first];
        same = one->method_handle == other->method_handle && one->argument_count == other->argument_count &&
               are_equal(one->arguments, other->arguments, one->argument_count * sizeof(uint16_t));
    }
    return same;
}

bool replacement_has_same_code(const struct method_info *method, const struct method_info *revised)
{
    return method->code_length == revised->code_length && method->handler_count == revised->handler_count &&
           method->max_stack == revised->max_stack && method->max_locals == revised->max_locals &&
           method->code_attributes.length == revised->code_attributes.length &&
           are_equal(method->code, revised->code, method->code_length) &&
           are_equal(method->handlers, revised->handlers, method->handler_count * sizeof *method->handlers) &&
           are_equal(method->code_attributes.bytes, revised->code_attributes.bytes, method->code_attributes.length);
}

/* Merging. */

bool replacement_fits(const struct classfile *file, const struct classfile *replacement)
{
    return file->constant_count + replacement->constant_count <= UINT16_MAX &&
           file->bootstrap_count + replacement->bootstrap_count <= UINT16_MAX;
}

static void renumber(const uint8_t *index, uint16_t base)
{
    uint16_t number = read_u2(index) + base;
    memcpy((uint8_t *)index, (uint8_t[]){number >> 8, number & UINT8_MAX}, sizeof number);
}

static void renumber_constant(union constant *constant, enum constant_tag tag, const struct classfile *file)
{
    bool is_dynamic = tag == CONSTANT_DYNAMIC || tag == CONSTANT_INVOKE_DYNAMIC;
    bool has_one = tag == CONSTANT_CLASS || tag == CONSTANT_STRING || tag == CONSTANT_METHOD_TYPE;
    bool has_two = tag >= CONSTANT_FIELD && tag <= CONSTANT_NAME_AND_TYPE;
    if (is_dynamic)
        constant->first += file->bootstrap_count;
    if (has_one || has_two)
        constant->first += file->constant_count;
    if (has_two || is_dynamic || tag == CONSTANT_METHOD_HANDLE)
        constant->second += file->constant_count;
}

static bool has_wide_index(uint8_t opcode)
{
    return opcode == BC_ldc_w || opcode == BC_ldc2_w || (opcode >= BC_getstatic && opcode <= BC_new) ||
           opcode == BC_anewarray || opcode == BC_checkcast || opcode == BC_instanceof || opcode == BC_multianewarray;
}

static void renumber_variables(const struct classfile *replacement, const struct method_info *method,
                               const struct symbol *table_name, uint16_t base)
{
    enum { NAME = 4, TYPE = 6 };
    struct code_table table = code_table_open(replacement, method, table_name);
    for (const uint8_t *entry; (entry = code_table_next(&table));) {
        renumber(entry + NAME, base);
        renumber(entry + TYPE, base);
    }
}

static void renumber_code(const struct classfile *replacement, struct method_info *method, uint16_t base)
{
    method->ldc_base = base;
    for (uint32_t offset = 0, length = 1; length && offset < method->code_length; offset += length) {
        length = bytecode_length(method->code, method->code_length, offset);
        if (length && has_wide_index(method->code[offset]))
            renumber(method->code + offset + 1, base);
    }
    for (uint32_t i = 0; i < method->handler_count; i++)
        if (method->handlers[i].catch_type)
            method->handlers[i].catch_type += base;
    renumber_variables(replacement, method, SYMBOL("LocalVariableTable"), base);
    renumber_variables(replacement, method, SYMBOL("LocalVariableTypeTable"), base);
    enum { HEADER_BYTES = 6 };
    const uint8_t *attribute = method->code_attributes.bytes + 2;
    for (uint32_t left = read_u2(method->code_attributes.bytes); left > 0; left--) {
        renumber(attribute, base);
        attribute += HEADER_BYTES + read_u4(attribute + 2);
    }
}

/* The first array is not freed, since a thread that is resolving a constant may point into it. */
static void *joined(const void *first, size_t first_count, const void *second, size_t second_count, size_t size)
{
    char *both = meta_allocate((first_count + second_count) * size);
    if (first_count)
        memcpy(both, first, first_count * size);
    if (second_count)
        memcpy(both + first_count * size, second, second_count * size);
    return both;
}

void replacement_merge(struct classfile *file, struct classfile *replacement)
{
    uint16_t base = file->constant_count, added = replacement->constant_count;
    for (uint32_t i = 0; i < replacement->method_count; i++)
        if (replacement->methods[i].code)
            renumber_code(replacement, &replacement->methods[i], base);
    for (uint32_t i = 0; i < added; i++)
        renumber_constant(&replacement->constants[i], replacement->tags[i], file);
    for (uint32_t i = 0; i < replacement->bootstrap_count; i++) {
        struct bootstrap_info *bootstrap = &replacement->bootstraps[i];
        bootstrap->method_handle += base;
        for (size_t argument = 0; argument < bootstrap->argument_count; argument++)
            renumber(bootstrap->arguments + argument * sizeof(uint16_t), base);
    }
    file->tags = joined(file->tags, base, replacement->tags, added, sizeof *file->tags);
    file->constants = joined(file->constants, base, replacement->constants, added, sizeof *file->constants);
    file->bootstraps = joined(file->bootstraps, file->bootstrap_count, replacement->bootstraps,
                              replacement->bootstrap_count, sizeof *file->bootstraps);
    file->constant_count += added;
    file->bootstrap_count += replacement->bootstrap_count;
}
