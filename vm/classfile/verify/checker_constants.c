/* Checks the instructions that name a constant: loads, field accesses, calls, allocations and casts. */
#include "vm/classfile/verify/checker.h"

static bool refuse_constant(struct checker *c, uint16_t index)
{
    bool exists = index > 0 && index < c->v->file->constant_count;
    return checker_refuse(c, (struct fault){FAULT_CONSTANT, c->frame.offset, .found.index = index},
                          "Illegal %s %d in class %s", exists ? "type at constant pool entry" : "constant pool index",
                          index, checker_class_name(c));
}

static bool require_constant(struct checker *c, uint16_t index, enum constant_tag tag)
{
    return constant_tag_at(c->v->file, index) == tag || refuse_constant(c, index);
}

static struct typed typed_by_constant(uint16_t index, vtype type)
{
    return (struct typed){FROM_CONSTANT, index, type};
}

static bool check_load(struct checker *c, uint8_t opcode, uint16_t index)
{
    vtype type = type_of_loadable(c->v, index);
    return type && type_is_wide(type) == (opcode == BC_ldc2_w) ? checker_push_value(c, type)
                                                               : refuse_constant(c, index);
}

/* The object has just been popped. */
static bool check_protected_use(struct checker *c, uint8_t opcode, uint16_t index, vtype object)
{
    struct verification *v = c->v;
    bool restricted = false;
    TRY(object == v->this_type || verification_find_protected(v, index, &restricted));
    if (!restricted ||
        (opcode == BC_invokevirtual && type_is_array(object) && type_of_member_class(v, index) == v->object &&
         constant_member_name(v->file, index) == SYMBOL("clone")))
        return true;
    return checker_is_assignable(c, object, v->this_type, true) ||
           checker_refuse_type(c, checker_popped(c), typed_by_rule(v->this_type), "Bad access to protected data in %s",
                               bytecode_info[opcode].name);
}

static bool check_field_access(struct checker *c, uint8_t opcode, uint16_t index)
{
    struct verification *v = c->v;
    TRY(require_constant(c, index, CONSTANT_FIELD));
    vtype holder = type_of_member_class(v, index), type = type_of_field(v, index);
    if (opcode == BC_getstatic)
        return checker_push_value(c, type);
    if (opcode == BC_putstatic)
        return checker_pop_value(c, type);
    if (type_is_array(holder))
        return checker_refuse_type(c, typed_by_constant(index, holder), (struct typed){0},
                                   "Expecting reference to class in class %s at constant pool index %d",
                                   checker_class_name(c), index);
    if (opcode == BC_getfield)
        return checker_pop(c, holder) && check_protected_use(c, opcode, index, checker_popped(c).type) &&
               checker_push_value(c, type);

    TRY(checker_pop_value(c, type) && checker_pop(c, TYPE_TOP));
    vtype object = checker_popped(c).type;
    if (object == TYPE_UNINITIALISED_THIS && verification_is_own_field(v, index))
        object = v->this_type;
    if (!checker_is_assignable(c, object, holder, false))
        return checker_refuse_type(c, checker_popped(c), typed_by_constant(index, holder),
                                   "Bad type on operand stack in putfield");
    return check_protected_use(c, opcode, index, object);
}

/* A constructor that throws may or may not have finished, so the handlers must suit the frame before and after. */
static bool initialise_object(struct checker *c, vtype object, vtype type)
{
    struct type_frame *frame = &c->frame;
    bool this_uninitialised = frame->this_uninitialised || object == TYPE_UNINITIALISED_THIS;
    TRY(checker_check_handlers(c, this_uninitialised) &&
        verification_spend(c->v, frame->local_count + frame->stack_size));
    for (uint32_t i = 0; i < frame->local_count; i++)
        if (frame->locals[i] == object)
            frame->locals[i] = type;
    for (uint32_t i = 0; i < frame->stack_size; i++)
        if (frame->stack[i] == object)
            frame->stack[i] = type;
    if (object == TYPE_UNINITIALISED_THIS)
        frame->this_uninitialised = false;
    return checker_check_handlers(c, this_uninitialised);
}

static bool check_construction(struct checker *c, uint16_t index)
{
    struct verification *v = c->v;
    TRY(checker_pop(c, TYPE_ANY_REFERENCE));
    vtype object = checker_popped(c).type, holder = type_of_member_class(v, index);
    if (object == TYPE_UNINITIALISED_THIS) {
        if (holder != v->this_type && holder != v->super_type)
            return checker_refuse_type(c, typed_by_rule(holder), typed_by_rule(v->this_type), "Bad <init> method call");
        return initialise_object(c, object, v->this_type);
    }
    if (!type_is_new(object))
        return checker_refuse_type(c, checker_popped(c), (struct typed){0}, "Bad operand type when invoking <init>");

    uint16_t class = read_u2(c->method->code + (object - TYPE_NEW) + 1);
    TRY(require_constant(c, class, CONSTANT_CLASS));
    struct typed made = typed_by_constant(class, type_of_class_constant(v, class));
    if (made.type != holder)
        return checker_refuse_type(c, made, typed_by_constant(index, holder), "Call to wrong <init> method");
    bool restricted = false;
    TRY(verification_find_protected(v, index, &restricted));
    if (restricted && !checker_is_assignable(c, holder, v->this_type, true))
        return checker_refuse_type(c, made, typed_by_rule(v->this_type), "Bad access to protected <init> method");
    return initialise_object(c, object, holder);
}

static bool check_special_holder(struct checker *c, uint16_t index)
{
    struct verification *v = c->v;
    vtype holder = type_of_member_class(v, index);
    if (holder == v->this_type || holder == v->super_type)
        return true;
    TRY(verification_spend(v, v->file->interface_count));
    for (uint32_t i = 0; i < v->file->interface_count; i++)
        if (type_of_class_constant(v, v->file->interfaces[i]) == holder)
            return true;
    if (!checker_is_assignable(c, v->this_type, holder, false))
        return checker_refuse_code(c,
                                   "Bad invokespecial instruction: current class isn't assignable to reference class.");
    return v->file->tags[index] != CONSTANT_INTERFACE_METHOD ||
           checker_refuse_code(c, "Bad invokespecial instruction: interface method %s superinterface.",
                               verification_follows(v, 25) ? "to invoke is not in a direct"
                                                           : "reference is in an indirect");
}

static bool check_call_operands(struct checker *c, uint8_t opcode, uint16_t index)
{
    const struct classfile *file = c->v->file;
    const uint8_t *code = c->method->code + c->frame.offset;
    if (opcode == BC_invokedynamic) {
        TRY(require_constant(c, index, CONSTANT_INVOKE_DYNAMIC));
        return !read_u2(code + 3) ||
               checker_refuse_code(c, "Third and fourth operand bytes of invokedynamic must be zero");
    }
    if (opcode != BC_invokeinterface)
        return (opcode != BC_invokevirtual && file->major_version >= 52 &&
                constant_tag_at(file, index) == CONSTANT_INTERFACE_METHOD) ||
               require_constant(c, index, CONSTANT_METHOD);
    TRY(require_constant(c, index, CONSTANT_INTERFACE_METHOD));
    if (code[3] != signature_of_member(c->v, index)->slot_count + 1)
        return checker_refuse_code(c, "Inconsistent args count operand in invokeinterface");
    return !code[4] || checker_refuse_code(c, "Fourth operand byte of invokeinterface must be zero");
}

static bool check_receiver(struct checker *c, uint8_t opcode, uint16_t index)
{
    if (opcode == BC_invokestatic || opcode == BC_invokedynamic)
        return true;
    TRY(checker_pop(c, opcode == BC_invokespecial ? c->v->this_type : type_of_member_class(c->v, index)));
    return opcode != BC_invokevirtual || check_protected_use(c, opcode, index, checker_popped(c).type);
}

static bool check_call(struct checker *c, uint8_t opcode, uint16_t index)
{
    TRY(check_call_operands(c, opcode, index));
    const struct symbol *name = constant_member_name(c->v->file, index);
    bool constructs = opcode == BC_invokespecial && name == SYMBOL("<init>");
    if (name->text[0] == '<' && !constructs)
        return checker_refuse_code(c, "Illegal call to internal method");
    TRY(opcode != BC_invokespecial || constructs || check_special_holder(c, index));

    const struct signature *signature = signature_of_member(c->v, index);
    TRY(verification_spend(c->v, signature->slot_count));
    for (uint32_t i = signature->slot_count; i-- > 0;)
        TRY(checker_pop(c, signature->slots[i]));
    TRY(constructs ? check_construction(c, index) : check_receiver(c, opcode, index));
    return signature->result == TYPE_VOID || checker_push_value(c, type_on_stack(signature->result));
}

static bool check_class_user(struct checker *c, uint8_t opcode, uint16_t index)
{
    TRY(require_constant(c, index, CONSTANT_CLASS));
    vtype type = type_of_class_constant(c->v, index);
    switch (opcode) {
    case BC_new:
        if (type_is_array(type))
            return checker_refuse_type(c, typed_by_constant(index, type), (struct typed){0}, "Illegal new instruction");
        return checker_push_value(c, TYPE_NEW + c->frame.offset);
    case BC_anewarray:
        TRY(checker_pop(c, TYPE_INT));
        if (type_dimensions(type) >= 255)
            return checker_refuse_code(c, "Illegal anewarray instruction, array has more than 255 dimensions");
        return checker_push_value(c, type + ONE_DIMENSION);
    case BC_multianewarray: {
        uint32_t dimensions = c->method->code[c->frame.offset + 3];
        if (!type_is_array(type))
            return checker_refuse_type(c, typed_by_constant(index, type), (struct typed){0},
                                       "Illegal constant pool index in multianewarray instruction");
        if (dimensions < 1 || dimensions > type_dimensions(type))
            return checker_refuse_code(c, "Illegal dimension in multianewarray instruction: %u", dimensions);
        for (; dimensions > 0; dimensions--)
            TRY(checker_pop(c, TYPE_INT));
        return checker_push_value(c, type);
    }
    default:
        return checker_pop(c, c->v->object) && checker_push_value(c, opcode == BC_checkcast ? type : TYPE_INT);
    }
}

bool checker_check_constant_user(struct checker *c, struct decoded_bytecode instruction)
{
    uint8_t opcode = instruction.opcode;
    uint16_t index = (uint16_t)instruction.operand;
    if (opcode <= BC_ldc2_w)
        return check_load(c, opcode, index);
    if (opcode <= BC_putfield)
        return check_field_access(c, opcode, index);
    return opcode <= BC_invokedynamic ? check_call(c, opcode, index) : check_class_user(c, opcode, index);
}
