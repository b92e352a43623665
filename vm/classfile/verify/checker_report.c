/* Words the stack map verifier's refusals as HotSpot does, with the location, the frames and the code. */
#include "vm/classfile/descriptor.h"
#include "vm/classfile/source_names.h"
#include "vm/classfile/verify/checker.h"

#include <string.h>

enum { REPORT_LIMIT = 1 << 20 }; /* past this a frame's slots are left out */

static const char *simple_type_name(vtype type)
{
    switch (type) {
    case TYPE_INT:
        return "integer";
    case TYPE_LONG_2ND:
        return "long_2nd";
    case TYPE_DOUBLE_2ND:
        return "double_2nd";
    case TYPE_TOP:
        return "top";
    case TYPE_NULL:
        return "null";
    case TYPE_UNINITIALISED_THIS:
        return "uninitializedThis";
    case TYPE_ANY_REFERENCE:
        return "reference type";
    case TYPE_ANY_CATEGORY_1:
        return "category1 type";
    case TYPE_ANY_CATEGORY_2:
        return "category2 type";
    default:
        return source_primitive_name((char)type);
    }
}

static void describe_type(struct text *out, vtype type)
{
    if (type_is_new(type)) {
        text_printf(out, "uninitialized %u", (uint32_t)(type - TYPE_NEW));
    } else if (type_is_class(type)) {
        text_printf(out, "'%s'", type_name(type)->text);
    } else if (type_is_array(type)) {
        text_printf(out, "'");
        for (uint32_t i = 0; i < type_dimensions(type); i++)
            text_printf(out, "[");
        if (type_is_class(type_element(type)))
            text_printf(out, "L%s;'", type_name(type)->text);
        else
            text_printf(out, "%c'", (char)type);
    } else {
        text_printf(out, "%s", simple_type_name(type));
    }
}

static void describe_typed(struct text *out, struct typed typed)
{
    describe_type(out, typed.type);
    if (typed.origin == FROM_SIGNATURE)
        text_printf(out, " (from method signature)");
    else if (typed.origin == FROM_CONSTANT)
        text_printf(out, " (constant pool %u)", typed.index);
    else if (typed.origin != FROM_RULE)
        text_printf(out, " (%s, %s[%u])", typed.origin <= FROM_STACK ? "current frame" : "stack map",
                    typed.origin == FROM_LOCAL || typed.origin == FROM_MAP_LOCAL ? "locals" : "stack", typed.index);
}

static void describe_reason(struct text *out, const struct fault *fault)
{
    static const char *const reasons[] = {
        [FAULT_CODE] = "Error exists in the bytecode",
        [FAULT_FLAGS] = "Current frame's flags are not assignable to stack map frame's.",
        [FAULT_STACK_SIZE] = "Current frame's stack size doesn't match stackmap.",
        [FAULT_OVERFLOW] = "Exceeded max stack size.",
        [FAULT_UNDERFLOW] = "Attempt to pop empty stack.",
        [FAULT_NO_MAP] = "Expected stackmap frame at this location.",
        [FAULT_BAD_MAP] = "Invalid stackmap specification.",
    };
    text_printf(out, "  Reason:\n    ");
    if (fault->kind == FAULT_TYPE) {
        text_printf(out, "%s", fault->expected.origin ? "Type " : "Invalid type: ");
        describe_typed(out, fault->found);
        if (fault->expected.origin) {
            text_printf(out, " is not assignable to ");
            describe_typed(out, fault->expected);
        }
    } else if (fault->kind == FAULT_CONSTANT || fault->kind == FAULT_LOCAL) {
        text_printf(out, "%s index %u is invalid", fault->kind == FAULT_LOCAL ? "Local" : "Constant pool",
                    fault->found.index);
    } else {
        text_printf(out, "%s", reasons[fault->kind]);
    }
    text_printf(out, "\n");
}

static void describe_slots(struct text *out, const char *title, const vtype *slots, uint32_t count)
{
    text_printf(out, "    %s: {", title);
    for (uint32_t i = 0; i < count && out->length < REPORT_LIMIT; i++) {
        text_printf(out, "%s", i > 0 ? ", " : " ");
        describe_type(out, slots[i]);
    }
    text_printf(out, " }\n");
}

static void describe_frame(struct text *out, const struct checker *c, const char *title, const struct type_frame *frame)
{
    if (!frame)
        return;
    text_printf(out, "  %s Frame:\n    bci: @%u\n    flags: {%s }\n", title, frame->offset,
                frame->this_uninitialised ? " flagThisUninit" : "");
    describe_slots(out, "locals", frame->locals, frame->local_count);
    describe_slots(out, "stack", frame->stack, frame == &c->frame ? c->stack_before : frame->stack_size);
}

static void describe_method(struct text *out, const struct method_info *method)
{
    text_printf(out, "  Bytecode:\n");
    for (uint32_t row = 0; row <= method->code_length; row += 16) {
        text_printf(out, "    %07x:", row);
        for (uint32_t i = row; i < row + 16; i++) {
            text_append(out, " ", i % 2 == 0);
            if (i < method->code_length)
                text_printf(out, "%02x", method->code[i]);
            else
                text_printf(out, "  ");
        }
        text_printf(out, "\n");
    }
    if (method->handler_count)
        text_printf(out, "  Exception Handler Table:\n");
    for (uint32_t i = 0; i < method->handler_count; i++)
        text_printf(out, "    bci [%d, %d] => handler: %d\n", method->handlers[i].start, method->handlers[i].end,
                    method->handlers[i].handler);
    if (method->stack_map.length) {
        text_printf(out, "  Stackmap Table:\n");
        stack_map_describe(out, method->stack_map);
    }
}

struct fault checker_type_fault(const struct checker *c, struct typed found, struct typed expected)
{
    bool from_frame = found.origin == FROM_LOCAL || found.origin == FROM_STACK;
    return (struct fault){FAULT_TYPE, c->frame.offset, found, expected, from_frame ? &c->frame : NULL, NULL};
}

bool checker_refuse(struct checker *c, struct fault fault, const char *format, ...)
{
    TRY(verification_refuse(c->v, "java/lang/VerifyError"));
    struct text *out = &c->v->error->message;
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(out, format, arguments);
    va_end(arguments);

    const struct method_info *method = c->method;
    const char *instruction = fault.offset >= method->code_length ? "<invalid>"
                              : method->code[fault.offset] >= BYTECODE_COUNT
                                  ? "<illegal>"
                                  : bytecode_info[method->code[fault.offset]].name;
    text_printf(out, "\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n", c->v->file->name->text,
                method->member.name->text, method->member.descriptor->text, fault.offset, instruction);
    describe_reason(out, &fault);
    describe_frame(out, c, "Current", fault.frame);
    describe_frame(out, c, "Stackmap", fault.map);
    describe_method(out, method);
    return false;
}

const char *checker_class_name(struct checker *c)
{
    LOCAL_TEXT(name);
    source_append_class(&name, c->v->file->name->text, c->v->file->name->length);
    return memcpy(verification_allocate(c->v, name.length + 1), text_chars(&name), name.length);
}

bool checker_refuse_format(struct checker *c, const char *format, ...)
{
    TRY(verification_refuse(c->v, "java/lang/ClassFormatError"));
    struct text *out = &c->v->error->message;
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(out, format, arguments);
    va_end(arguments);

    const struct member_info *method = &c->method->member;
    text_printf(out, " in method '");
    source_append_type(out, descriptor_return_type(method->descriptor->text));
    text_printf(out, " %s.%s(", checker_class_name(c), method->name->text);
    source_append_parameters(out, method->descriptor->text);
    text_printf(out, ")'");
    return false;
}
