/* What one instruction demands of the inferred types, and what it does to them. */
#include "vm/classfile/verify/inference.h"

#include <string.h>

struct inference_step {
    struct inference *f;
    const struct flow_node *node;
    struct inferred_state *state;
    uint8_t opcode;
    uint16_t index; /* of a local or a constant */
};

#define DEMAND(step, condition, ...)                         \
    do {                                                     \
        if (!(condition))                                    \
            return inference_refuse((step)->f, __VA_ARGS__); \
    } while (0)

static bool pop_any(struct inference_step *s, vtype *type)
{
    const struct stack_item *top = s->state->stack;
    DEMAND(s, top, "Unable to pop operand off an empty stack");
    *type = top->type;
    s->state->stack = top->below;
    s->state->stack_slots -= 1 + type_is_wide(*type);
    return true;
}

/* If a reference is expected, any will do here. Its class is checked once all operands are off the stack. */
static bool pop_kind(struct inference_step *s, vtype expected, vtype *type)
{
    TRY(pop_any(s, type));
    if (type_is_reference(expected))
        DEMAND(s, type_is_reference(*type), "Expecting to find object/array on stack");
    else
        DEMAND(s, *type == expected, "Expecting to find %s on stack",
               expected == TYPE_INT     ? "integer"
               : expected == TYPE_FLOAT ? "float"
               : expected == TYPE_LONG  ? "long"
                                        : "double");
    return true;
}

static vtype kind_of_letter(const struct inference_step *s, char letter)
{
    return letter == 'A' ? s->f->v->object : (vtype)letter;
}

/* Pops what the table of bytecodes lists, but for its first `spared`. */
static bool pop_listed(struct inference_step *s, size_t spared, vtype *deepest)
{
    const char *pops = bytecode_info[s->opcode].pops;
    for (size_t i = strlen(pops); i-- > spared;)
        TRY(pop_kind(s, kind_of_letter(s, pops[i]), deepest));
    return true;
}

static bool push(struct inference_step *s, vtype type)
{
    struct stack_item *item = verification_allocate(s->f->v, sizeof *item);
    *item = (struct stack_item){type, s->state->stack};
    s->state->stack = item;
    s->state->stack_slots += 1 + type_is_wide(type);
    return true;
}

static bool is_return_address(vtype type)
{
    return type >= TYPE_RETURN_ADDRESS && type < TYPE_NEW;
}

/* `letter` is from the table of bytecodes. */
static bool read_local(struct inference_step *s, char letter)
{
    const vtype *locals = s->state->locals;
    uint32_t index = s->index;
    if (type_is_wide((vtype)letter)) {
        DEMAND(s, index + 1 < s->state->local_count, "Accessing value from uninitialized register pair %u/%u", index,
               index + 1);
        DEMAND(s, locals[index] == (vtype)letter && locals[index + 1] == (vtype)letter + 1,
               "Register pair %u/%u contains wrong type", index, index + 1);
        inference_touch(s->f, s->state, index + 1);
    } else {
        DEMAND(s, index < s->state->local_count, "Accessing value from uninitialized register %u", index);
        vtype type = locals[index];
        DEMAND(s, letter == 'R' || !is_return_address(type), "Cannot load return address from register %u", index);
        DEMAND(s,
               letter == 'A'   ? type_is_reference(type) || type_is_uninitialised(type)
               : letter == 'R' ? is_return_address(type)
                               : type == (vtype)letter,
               "Register %u contains wrong type", index);
    }
    inference_touch(s->f, s->state, index);
    return true;
}

/* For the instructions that take more than an initialised reference. */
static bool pop_loose_reference(struct inference_step *s, vtype *type)
{
    vtype top = s->state->stack ? s->state->stack->type : TYPE_TOP;
    bool allowed = type_is_uninitialised(top) || (s->opcode == BC_astore && is_return_address(top));
    return allowed ? pop_any(s, type) : pop_listed(s, 0, type);
}

static bool store_local(struct inference_step *s)
{
    struct inferred_state *state = s->state;
    vtype type = TYPE_TOP;
    TRY(s->opcode == BC_astore ? pop_loose_reference(s, &type) : pop_listed(s, 0, &type));
    uint32_t first = s->index, last = first + type_is_wide(type);
    if (last >= state->local_count || state->locals[first] != type || state->locals[last] != type + (last - first)) {
        vtype *locals = inference_copy_locals(s->f, state, last < state->local_count ? state->local_count : last + 1);
        locals[last] = type + 1;
        locals[first] = type;
    }
    inference_touch(s->f, state, first);
    inference_touch(s->f, state, last);
    return true;
}

static bool access_array(struct inference_step *s)
{
    static const char *const plurals[] = {
        "ints", "longs", "floats", "doubles", "objects or arrays", "bytes or Booleans", "chars", "shorts"};
    bool stores = s->opcode >= BC_iastore;
    char element = opcode_array_element(s->opcode);
    vtype array = TYPE_TOP;
    TRY(pop_listed(s, 1, &array) && pop_any(s, &array));
    DEMAND(s, type_is_array_of(array, element), "Expecting to find array of %s on stack",
           plurals[s->opcode - (stores ? BC_iastore : BC_iaload)]);
    return stores || push(s, element != 'L'       ? type_on_stack((vtype)element)
                             : array == TYPE_NULL ? TYPE_NULL
                                                  : array - ONE_DIMENSION);
}

/* `group` gets the items with the top first, and ends in TYPE_VOID. */
static bool pop_group(struct inference_step *s, uint32_t slots, vtype *group)
{
    for (; slots > 0; group++) {
        TRY(pop_any(s, group));
        DEMAND(s, slots == 2 || !type_is_wide(*group), "Attempt to split long or double on the stack");
        slots -= 1 + type_is_wide(*group);
    }
    return true;
}

static void push_group(struct inference_step *s, const vtype group[2])
{
    for (int i = 1; i >= 0; i--)
        if (group[i] != TYPE_VOID)
            push(s, group[i]);
}

static bool shuffle_stack(struct inference_step *s)
{
    struct stack_shuffle shuffle = decode_shuffle(s->opcode);
    vtype top[2] = {TYPE_VOID, TYPE_VOID}, under[2] = {TYPE_VOID, TYPE_VOID};
    TRY(pop_group(s, shuffle.top, top) && pop_group(s, shuffle.under, under));
    if (shuffle.copies >= 1)
        push_group(s, top);
    push_group(s, under);
    if (shuffle.copies == 2)
        push_group(s, top);
    return true;
}

static bool access_field(struct inference_step *s)
{
    struct verification *v = s->f->v;
    bool stores = s->opcode == BC_putstatic || s->opcode == BC_putfield;
    vtype type = type_of_field(v, s->index), value = TYPE_TOP, object = TYPE_TOP;
    TRY(!stores || pop_kind(s, type, &value));
    if (s->opcode >= BC_getfield) {
        const struct stack_item *top = s->state->stack;
        bool early = stores && top && top->type == TYPE_UNINITIALISED_THIS && verification_is_own_field(v, s->index);
        TRY(early ? pop_any(s, &object) : pop_kind(s, v->object, &object));
        object = early ? v->this_type : object;
        DEMAND(s, inference_is_assignable(s->f, object, type_of_member_class(v, s->index)),
               "Incompatible type for getting or setting field");
        DEMAND(s, !s->node->restricted || inference_is_assignable(s->f, object, v->this_type),
               "Bad access to protected data");
    }
    DEMAND(s, !stores || inference_is_assignable(s->f, value, type), "Bad type in putfield/putstatic");
    return stores || push(s, type);
}

static bool construct(struct inference_step *s)
{
    struct verification *v = s->f->v;
    vtype object = TYPE_TOP, holder = type_of_member_class(v, s->index);
    TRY(pop_any(s, &object));
    DEMAND(s, type_is_uninitialised(object), "Expecting to find %s object on stack",
           verification_follows(v, 21) ? "uninitialized" : "unitialized");
    if (object == TYPE_UNINITIALISED_THIS) {
        DEMAND(s, holder == v->this_type || holder == v->super_type, "Call to wrong initialization method");
        s->state->flags &= ~MAY_BE_UNCONSTRUCTED;
        holder = v->this_type;
    } else {
        DEMAND(s, holder == type_of_class_constant(v, (uint16_t)s->f->node_at[object - TYPE_NEW]->instruction.operand),
               "Call to wrong initialization method");
        DEMAND(s, !s->node->restricted, "Bad access to protected data");
    }
    inference_replace(s->f, s->state, object, object, holder);
    return true;
}

static bool take_receiver(struct inference_step *s)
{
    struct verification *v = s->f->v;
    vtype object = TYPE_TOP, holder = type_of_member_class(v, s->index);
    TRY(pop_kind(s, v->object, &object));
    DEMAND(s, inference_is_assignable(s->f, object, holder), "Incompatible object argument for function call");
    DEMAND(s, s->opcode != BC_invokespecial || inference_is_assignable(s->f, object, v->this_type),
           "Incompatible object argument for invokespecial");
    DEMAND(s,
           !s->node->restricted || inference_is_assignable(s->f, object, v->this_type) ||
               (holder == v->object && type_is_array(object) &&
                constant_member_name(v->file, s->index) == SYMBOL("clone")),
           "Bad access to protected data");
    return true;
}

static bool call(struct inference_step *s)
{
    struct verification *v = s->f->v;
    const struct signature *signature = signature_of_member(v, s->index);
    vtype arguments[255];
    DEMAND(s, signature->slot_count + (s->opcode != BC_invokestatic) <= 255, "Signature %s has too many arguments",
           constant_member_descriptor(v->file, s->index)->text);
    v->effort_left -= signature->slot_count;
    for (uint32_t i = signature->slot_count; i-- > 0;)
        TRY(type_is_second_half(signature->slots[i]) || pop_kind(s, signature->slots[i], &arguments[i]));
    if (s->opcode != BC_invokestatic)
        TRY(constant_member_name(v->file, s->index) == SYMBOL("<init>") ? construct(s) : take_receiver(s));
    for (uint32_t i = 0; i < signature->slot_count; i++)
        DEMAND(s,
               !type_is_reference(signature->slots[i]) ||
                   inference_is_assignable(s->f, arguments[i], signature->slots[i]),
               "Incompatible argument to function");
    return signature->result == TYPE_VOID || push(s, type_on_stack(signature->result));
}

static bool leave(struct inference_step *s)
{
    DEMAND(s, s->opcode != BC_return || !(s->state->flags & MAY_BE_UNCONSTRUCTED),
           "Constructor must call super() or this()");
    DEMAND(s, !(s->state->flags & MAY_HAVE_FAILED), "Cannot return normally");
    vtype value = TYPE_VOID;
    TRY(pop_listed(s, 0, &value));
    DEMAND(s, inference_is_assignable(s->f, value, type_on_stack(s->f->result)), "Wrong return type in function");
    return true;
}

static bool allocate_object(struct inference_step *s)
{
    vtype made = TYPE_NEW + s->node->offset;
    for (const struct stack_item *item = s->state->stack; item; item = item->below)
        DEMAND(s, item->type != made, "Uninitialized object on stack at creating point");
    inference_replace(s->f, s->state, made, made, TYPE_TOP);
    return push(s, made);
}

static bool enter_subroutine(struct inference_step *s)
{
    uint32_t entry = s->node->offset + (uint32_t)s->node->instruction.operand, depth = s->state->subroutine_count;
    for (uint32_t i = 0; i < depth; i++)
        DEMAND(s, s->state->subroutines[i].entry != entry, "Recursive call to jsr entry");
    inference_copy_subroutines(s->f, s->state, depth + 1)[depth].entry = entry;
    return push(s, TYPE_RETURN_ADDRESS + entry);
}

bool inference_step(struct inference *f, const struct flow_node *node, struct inferred_state *state)
{
    struct inference_step *s =
        &(struct inference_step){f, node, state, node->instruction.opcode, (uint16_t)node->instruction.operand};
    char pushed = bytecode_info[s->opcode].pushes[0];
    vtype type = TYPE_TOP;
    switch (s->opcode) {
    case BC_aconst_null:
        return push(s, TYPE_NULL);
    case BC_ldc:
    case BC_ldc2_w:
        return push(s, type_of_loadable(f->v, s->index));
    case BC_iload ... BC_aload:
        return read_local(s, pushed) && push(s, state->locals[s->index]);
    case BC_istore ... BC_astore:
        return store_local(s);
    case BC_iinc:
        return read_local(s, 'I');
    case BC_iaload ... BC_saload:
    case BC_iastore ... BC_sastore:
        return access_array(s);
    case BC_pop ... BC_swap:
        return shuffle_stack(s);
    case BC_ifnull:
    case BC_ifnonnull:
        return pop_loose_reference(s, &type);
    case BC_jsr:
        return enter_subroutine(s);
    case BC_ret:
        return read_local(s, 'R');
    case BC_ireturn ... BC_return:
        return leave(s);
    case BC_getstatic ... BC_putfield:
        return access_field(s);
    case BC_invokevirtual ... BC_invokeinterface:
        return call(s);
    case BC_new:
        return allocate_object(s);
    case BC_newarray:
        return pop_listed(s, 0, &type) && push(s, type_of_new_array(s->index));
    case BC_anewarray:
        return pop_listed(s, 0, &type) && push(s, type_of_class_constant(f->v, s->index) + ONE_DIMENSION);
    case BC_checkcast:
        return pop_listed(s, 0, &type) && push(s, type_of_class_constant(f->v, s->index));
    case BC_multianewarray:
        for (uint32_t i = f->method->code[node->offset + 3]; i > 0; i--)
            TRY(pop_kind(s, TYPE_INT, &type));
        return push(s, type_of_class_constant(f->v, s->index));
    case BC_arraylength:
        TRY(pop_any(s, &type));
        DEMAND(s, type == TYPE_NULL || type_is_array(type), "Expecting to find array on stack");
        return push(s, TYPE_INT);
    case BC_athrow:
        TRY(pop_any(s, &type));
        DEMAND(s, type == TYPE_NULL || type_is_class(type), "Expecting to find object on stack");
        DEMAND(s, inference_is_assignable(f, type, f->v->throwable), "Can only throw Throwable objects");
        return true;
    default:
        return pop_listed(s, 0, &type) && (!pushed || push(s, (vtype)pushed));
    }
}
