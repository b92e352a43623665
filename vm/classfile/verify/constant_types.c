/* The types that constants and descriptors stand for, each worked out once for a class. */
#include "vm/classfile/descriptor.h"
#include "vm/classfile/verify/verification.h"

#include <string.h>

static vtype read_type(const char **cursor)
{
    const char *at = *cursor;
    vtype type = 0;
    for (; *at == '['; at++)
        type += ONE_DIMENSION;
    if (*at != 'L') {
        *cursor = at + 1;
        return type + (vtype)*at;
    }
    const char *end = strchr(at, ';');
    *cursor = end + 1;
    return type + type_named(symbol_intern(at + 1, (size_t)(end - at - 1)));
}

vtype type_of_class_constant(struct verification *v, uint16_t index)
{
    if (!v->constants[index]) {
        const struct symbol *name = constant_text(v->file, index);
        const char *text = name->text;
        v->constants[index] = index == v->file->this_class ? v->this_type
                              : *text == '['               ? read_type(&text)
                                                           : type_named(name);
    }
    return v->constants[index];
}

vtype type_of_member_class(struct verification *v, uint16_t index)
{
    return type_of_class_constant(v, v->file->constants[index].first);
}

static uint16_t descriptor_index(const struct classfile *file, uint16_t member)
{
    return file->constants[file->constants[member].second].second;
}

vtype type_of_field(struct verification *v, uint16_t index)
{
    uint16_t descriptor = descriptor_index(v->file, index);
    if (!v->constants[descriptor]) {
        const char *text = v->file->constants[descriptor].utf8->text;
        v->constants[descriptor] = type_on_stack(read_type(&text));
    }
    return v->constants[descriptor];
}

vtype type_of_loadable(struct verification *v, uint16_t index)
{
    switch (constant_tag_at(v->file, index)) {
    case CONSTANT_INTEGER:
        return TYPE_INT;
    case CONSTANT_FLOAT:
        return TYPE_FLOAT;
    case CONSTANT_LONG:
        return TYPE_LONG;
    case CONSTANT_DOUBLE:
        return TYPE_DOUBLE;
    case CONSTANT_STRING:
        return type_named(SYMBOL("java/lang/String"));
    case CONSTANT_CLASS:
        return type_named(SYMBOL("java/lang/Class"));
    case CONSTANT_METHOD_HANDLE:
        return type_named(SYMBOL("java/lang/invoke/MethodHandle"));
    case CONSTANT_METHOD_TYPE:
        return type_named(SYMBOL("java/lang/invoke/MethodType"));
    case CONSTANT_DYNAMIC:
        return type_of_field(v, index);
    default:
        return TYPE_TOP;
    }
}

vtype type_of_new_array(int32_t code)
{
    return code >= 4 && code <= 11 ? ONE_DIMENSION + (vtype) "ZCFDBSIJ"[code - 4] : TYPE_TOP;
}

static uint32_t read_parameters(const char *descriptor, vtype *slots, vtype *result)
{
    uint32_t count = 0;
    for (descriptor++; *descriptor != ')';) {
        vtype type = slots[count++] = type_on_stack(read_type(&descriptor));
        if (type_is_wide(type))
            slots[count++] = type + 1;
    }
    descriptor++;
    *result = read_type(&descriptor);
    return count;
}

const struct signature *signature_of_member(struct verification *v, uint16_t index)
{
    uint16_t descriptor = descriptor_index(v->file, index);
    if (!v->constants[descriptor]) {
        const char *text = v->file->constants[descriptor].utf8->text;
        struct signature *signature =
            scratch_allocate(&v->class_scratch, sizeof *signature + descriptor_parameter_slots(text) * sizeof(vtype));
        signature->slot_count = read_parameters(text, signature->slots, &signature->result);
        v->constants[descriptor] = narrow_pointer(signature);
    }
    return wide_pointer((uint32_t)v->constants[descriptor]);
}

uint32_t verification_entry_locals(struct verification *v, vtype *locals, vtype *result)
{
    const struct member_info *method = &v->method->member;
    uint32_t receivers = !(method->access & ACC_STATIC);
    if (receivers)
        locals[0] = method->name == SYMBOL("<init>") && v->super_type ? TYPE_UNINITIALISED_THIS : v->this_type;
    v->effort_left -= method->descriptor->length;
    return receivers + read_parameters(method->descriptor->text, locals + receivers, result);
}
