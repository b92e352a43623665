/* Works out at once what follows from constants and from what is known of objects. */
#include "vm/compiler/optimiser/passes.h"

#include "vm/compiler/optimiser/functions.h"
#include "vm/inspect/objects.h"
#include "vm/interp/arithmetic.h"

#include <string.h>

static int64_t signed_value(const struct ir_node *constant, char type)
{
    return type == 'J' ? constant->number : (int32_t)constant->number;
}

#define FOLD_CASE(name, unused)                                  \
    case ARITHMETIC_##name:                                      \
        return type == 'J' ? (uint64_t)java_l##name(left, right) \
                           : (uint32_t)java_i##name((int32_t)left, (int32_t)right);

static uint64_t compute(enum op_arithmetic operation, char type, int64_t left, int64_t right)
{
    switch (operation) {
        INTEGER_ARITHMETIC(FOLD_CASE, )
    }
    return 0;
}

static bool is_commutative(enum op_arithmetic operation)
{
    return operation == ARITHMETIC_add || operation == ARITHMETIC_mul || operation >= ARITHMETIC_and;
}

static void swap_inputs(struct ir_node *node)
{
    struct ir_node *first = node->inputs[0];
    node->inputs[0] = node->inputs[1];
    node->inputs[1] = first;
}

static bool is_shift_of(const struct ir_node *node, enum op_arithmetic operation, const struct ir_node *value)
{
    return node->kind == IR_integer && node->operation == operation && node->inputs[0] == value &&
           node->inputs[1]->kind == IR_constant;
}

/* If the node joins two shifts of one value that have all its bits between them. */
static bool make_rotation(struct ir_node *node)
{
    for (int side = 0; side < 2; side++) {
        const struct ir_node *up = node->inputs[side], *down = node->inputs[!side];
        struct ir_node *value = up->kind == IR_integer ? up->inputs[0] : NULL;
        if (!is_shift_of(up, ARITHMETIC_shl, value) || !is_shift_of(down, ARITHMETIC_ushr, value) ||
            up->inputs[1]->number + down->inputs[1]->number != (node->type == 'J' ? 64 : 32))
            continue;
        node->kind = IR_function;
        node->operation = FUNCTION_ROTATE_LEFT;
        node->number = up->inputs[1]->number;
        node->inputs[0] = value;
        node->input_count = 1;
        return true;
    }
    return false;
}

/* Leaves a constant on the right, and a subtraction of one as an addition. */
static struct ir_node *fold_integer(struct ir_graph *graph, struct ir_node *node)
{
    if (node->inputs[0]->kind == IR_constant && is_commutative(node->operation))
        swap_inputs(node);
    struct ir_node *left = node->inputs[0];
    if (node->inputs[1]->kind != IR_constant)
        return node;
    int64_t right = signed_value(node->inputs[1], node->type);
    if (node->operation >= ARITHMETIC_shl && node->operation <= ARITHMETIC_ushr)
        node->inputs[1] = ir_constant(graph, (uint64_t)(right &= node->type == 'J' ? 63 : 31));
    bool divides = node->operation == ARITHMETIC_div || node->operation == ARITHMETIC_rem;
    if (divides && right == 0)
        return node;
    if (left->kind == IR_constant)
        return ir_constant(graph, compute(node->operation, node->type, signed_value(left, node->type), right));
    if (node->operation == ARITHMETIC_sub) {
        node->operation = ARITHMETIC_add;
        node->inputs[1] = ir_constant(graph, compute(ARITHMETIC_sub, node->type, 0, right));
    }
    if (node->operation == ARITHMETIC_rem)
        return node;
    bool scales = node->operation == ARITHMETIC_mul || node->operation == ARITHMETIC_div;
    if (right == (scales ? 1 : node->operation == ARITHMETIC_and ? -1 : 0))
        return left;
    if (node->operation == ARITHMETIC_mul && right > 0 && !(right & (right - 1))) {
        node->operation = ARITHMETIC_shl;
        node->inputs[1] = ir_constant(graph, (uint64_t)__builtin_ctzl((uint64_t)right));
    }
    return node;
}

static struct ir_node *fold_conversion(struct ir_graph *graph, struct ir_node *node)
{
    struct ir_node *input = node->inputs[0];
    bool is_loaded = input->kind == IR_load || input->kind == IR_unsafe_load;
    if (node->type == 'I' && (is_loaded ? input->type == (char)node->operation
                                        : input->kind == IR_convert && input->operation == node->operation &&
                                              strchr("BCS", node->operation)))
        return input;
    if (input->kind != IR_constant || ir_is_floating_type(node->type))
        return node;
    int64_t value = signed_value(input, node->type);
    switch (node->operation) {
    case 'J':
        return ir_constant(graph, (uint64_t)value);
    case 'I':
        return ir_constant(graph, (uint32_t)value);
    case 'D':
        return ir_constant(graph, double_value((double)value).bits);
    default:
        return node;
    }
}

static bool is_satisfied(enum condition condition, int64_t left, int64_t right)
{
    bool holds = (condition & ~1U) == IF_EQUAL   ? left == right
                 : (condition & ~1U) == IF_LESS  ? left < right
                 : (condition & ~1U) == IF_BELOW ? (uint64_t)left < (uint64_t)right
                                                 : left <= right;
    return holds != (condition & 1);
}

int folding_decide(const struct ir_node *node, const struct ir_block *block)
{
    const struct ir_node *left = node->inputs[0], *right = node->inputs[1];
    if (ir_is_floating_type(node->type))
        return -1;
    if (left == right)
        return is_satisfied(node->operation, 0, 0);
    if (left->kind == IR_constant && right->kind == IR_constant)
        return is_satisfied(node->operation, signed_value(left, node->type), signed_value(right, node->type));
    if (left->value == REFERENCE && ir_is_constant(right, 0) && !ir_known(left, block).may_be_null)
        return is_satisfied(node->operation, 1, 0);
    return -1;
}

static struct ir_node *fold_comparison(struct ir_node *node, const struct ir_block *block)
{
    if (node->inputs[0]->kind == IR_constant && node->inputs[1]->kind != IR_constant &&
        !ir_is_floating_type(node->type)) {
        swap_inputs(node);
        node->operation = x86_mirrored(node->operation);
    }
    return node->kind == IR_check && folding_decide(node, block) == 1 ? NULL : node;
}

/* The length of a new array is its input, but that may have ended with a call. */
static struct ir_node *constant_length(struct ir_graph *graph, const struct ir_node *array)
{
    if (array->kind == IR_allocate && array->input_count && array->inputs[0]->kind == IR_constant)
        return array->inputs[0];
    return ir_is_fixed(array) && class_is_array(class_of(array->sample))
               ? ir_constant(graph, (uint32_t)array_length(array->sample))
               : NULL;
}

static bool is_in_bounds(struct ir_graph *graph, const struct ir_node *array, const struct ir_node *index)
{
    const struct ir_node *length = constant_length(graph, array);
    if (index->kind == IR_integer && index->operation == ARITHMETIC_and)
        index = index->inputs[1];
    return length && index->kind == IR_constant && (uint32_t)index->number < (uint32_t)length->number &&
           (int32_t)length->number > 0;
}

static bool can_hold(const struct ir_node *array, const struct ir_node *value, const struct ir_block *block)
{
    struct ir_fact holder = ir_known(array, block), held = ir_known(value, block);
    struct class *component = holder.is_exact ? holder.class->component : NULL;
    return ir_is_constant(value, 0) ||
           (component && (component->depth == 0 || (held.class && class_is_subtype(held.class, component))));
}

static struct ir_node *fold_type_test(struct ir_graph *graph, struct ir_node *node, const struct ir_block *block)
{
    struct ir_fact known = ir_known(node->inputs[0], block);
    struct class *wanted = (struct class *)node->pointer;
    bool is_null = ir_is_constant(node->inputs[0], 0);
    switch (node->kind) {
    case IR_class_of:
        return known.is_exact ? ir_constant(graph, narrow_pointer(known.class)) : node;
    case IR_check_class:
        return known.is_exact && known.class == wanted ? NULL : node;
    case IR_check_method:
        return known.is_exact && node->number < known.class->vtable_length &&
                       known.class->vtable[node->number] == node->pointer
                   ? NULL
                   : node;
    case IR_check_cast:
        return is_null || (known.class && class_is_subtype(known.class, wanted)) ? NULL : node;
    default:
        if (is_null || (known.is_exact && !class_is_subtype(known.class, wanted)))
            return ir_constant(graph, false);
        return known.class && !known.may_be_null && class_is_subtype(known.class, wanted) ? ir_constant(graph, true)
                                                                                          : node;
    }
}

struct ir_node *folding_apply(struct ir_graph *graph, struct ir_node *node, const struct ir_block *block)
{
    switch (node->kind) {
    case IR_integer:
        return node->operation == ARITHMETIC_or && make_rotation(node) ? node : fold_integer(graph, node);
    case IR_negate:
        return node->inputs[0]->kind == IR_constant && !ir_is_floating_type(node->type)
                   ? ir_constant(graph, compute(ARITHMETIC_sub, node->type, 0, node->inputs[0]->number))
                   : node;
    case IR_convert:
        return fold_conversion(graph, node);
    case IR_check:
    case IR_branch:
        return fold_comparison(node, block);
    case IR_length: {
        struct ir_node *length = constant_length(graph, node->inputs[0]);
        return length ? length : node;
    }
    case IR_check_bounds:
        return is_in_bounds(graph, node->inputs[0], node->inputs[1]) ? NULL : node;
    case IR_check_store:
        return can_hold(node->inputs[0], node->inputs[1], block) ? NULL : node;
    case IR_class_of:
    case IR_check_class:
    case IR_check_method:
    case IR_check_cast:
    case IR_is_instance:
        return fold_type_test(graph, node, block);
    default:
        return node;
    }
}
