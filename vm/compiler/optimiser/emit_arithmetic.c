/* Emits arithmetic, conversions and comparisons. A result may have the register of either operand, unless its node is
 * IR_SCRATCH. The upper half of an int or a float is zero in every register. */
#include "vm/compiler/optimiser/emission.h"

/* By Granlund and Montgomery's multiplication, for a divisor above 1. Leaves the quotient in RDX. */
static void divide_by_constant(uint32_t size, enum reg dividend, uint32_t divisor)
{
    uint8_t bits = (uint8_t)(32 - __builtin_clz(divisor - 1));
    if (size) {
        x86_load_constant(RAX, (uint64_t)(((unsigned __int128)1 << (63 + bits)) / divisor + 1));
        x86_unary(X86_MULTIPLY_WIDELY | X86_WIDE, in_register(dividend));
        x86(X86_ADD | X86_WIDE, RDX, in_register(dividend));
        x86_shift(X86_SHIFT_SIGNED | X86_WIDE, RDX, bits - 1);
    } else {
        x86_load_constant(RAX, (1UL << (31 + bits)) / divisor + 1);
        x86(X86_LOAD_SIGNED_32, RDX, in_register(dividend));
        x86(X86_MULTIPLY | X86_WIDE, RDX, in_register(RAX));
        x86_shift(X86_SHIFT_SIGNED | X86_WIDE, RDX, 31 + bits);
    }
    x86_move(RAX, dividend);
    x86_shift(X86_SHIFT_SIGNED | size, RAX, size ? 63 : 31);
    x86(X86_SUB | size, RDX, in_register(RAX));
}

/* The divisor is not 0. The processor refuses the smallest integer over -1. */
static void divide(const struct ir_node *node, uint32_t size)
{
    enum reg result = result_of(node), left = operand_of(node, 0), right = operand_of(node, 1);
    bool wants_remainder = node->operation == ARITHMETIC_rem;
    if (is_immediate(node, 1)) {
        divide_by_constant(size, left, (uint32_t)immediate_of(node, 1));
        x86_move(result, wants_remainder ? left : RDX);
        if (wants_remainder) {
            x86_multiply_by(size, RDX, in_register(RDX), immediate_of(node, 1));
            x86(X86_SUB | size, result, in_register(RDX));
        }
        return;
    }
    x86_move(RAX, left);
    x86_with_constant(X86_CMP | size, in_register(right), -1);
    uint8_t *is_plain = x86_jump(IF_NOT_EQUAL, NULL);
    x86_unary(X86_NEGATE | size, in_register(RAX));
    x86_load_constant(RDX, 0);
    uint8_t *done = x86_jump(ALWAYS, NULL);
    x86_aim_here(is_plain);
    x86_extend_into_rdx(size);
    x86_unary(X86_DIVIDE | size, in_register(right));
    x86_aim_here(done);
    x86_move(result, wants_remainder ? RDX : RAX);
}

static void shift(const struct ir_node *node, uint32_t unary)
{
    x86_move(result_of(node), operand_of(node, 0));
    if (is_immediate(node, 1)) {
        x86_shift(unary, result_of(node), (uint8_t)immediate_of(node, 1));
    } else {
        x86_move(RCX, operand_of(node, 1));
        x86_unary(unary, in_register(result_of(node)));
    }
}

static void combine(const struct ir_node *node, uint32_t opcode, uint32_t size)
{
    enum reg result = result_of(node), left = operand_of(node, 0), right = operand_of(node, 1);
    if (opcode == X86_ADD && result != left) {
        x86(X86_LEA | size, result,
            is_immediate(node, 1) ? at_offset(left, immediate_of(node, 1)) : at_index(left, right, 0, 0));
    } else if (is_immediate(node, 1) && opcode == X86_MULTIPLY) {
        x86_multiply_by(size, result, in_register(left), immediate_of(node, 1));
    } else if (is_immediate(node, 1)) {
        x86_move(result, left);
        x86_with_constant(opcode | size, in_register(result), immediate_of(node, 1));
    } else if (result != right || result == left) {
        x86_move(result, left);
        x86(opcode | size, result, in_register(right));
    } else if (opcode == X86_SUB) {
        x86_unary(X86_NEGATE | size, in_register(result));
        x86(X86_ADD | size, result, in_register(left));
    } else {
        x86(opcode | size, result, in_register(left));
    }
}

static void integer_arithmetic(const struct ir_node *node)
{
    uint32_t size = size_of(node->type);
    if (node->operation == ARITHMETIC_div || node->operation == ARITHMETIC_rem)
        divide(node, size);
    else if (node->operation >= ARITHMETIC_shl && node->operation <= ARITHMETIC_ushr)
        shift(node, x86_integer_opcode(node->operation) | size);
    else
        combine(node, x86_integer_opcode(node->operation), size);
}

static uint32_t precision_of(char type)
{
    return type == 'D' ? X86_DOUBLE : X86_SINGLE;
}

static void float_arithmetic(const struct ir_node *node)
{
    bool is_swapped = float_has_right_first(node->operation);
    uint32_t first = node->operands[is_swapped], second = node->operands[!is_swapped];
    uint32_t place = node->result == second && first != second ? SPARE_VECTOR : node->result;
    emit_move(place, first);
    x86(x86_float_opcode(node->operation) | precision_of(node->type), place % REGISTER_COUNT,
        in_register(second % REGISTER_COUNT));
    emit_move(node->result, place);
}

static void negate(const struct ir_node *node)
{
    emit_move(node->result, node->operands[0]);
    if (ir_is_floating_type(node->type)) {
        x86_load_constant(RAX, node->type == 'D' ? 1UL << 63 : 1UL << 31);
        emit_move(SPARE_VECTOR, RAX);
        x86(X86_VECTOR_XOR, result_of(node), in_register(SPARE_XMM));
    } else {
        x86_unary(X86_NEGATE | size_of(node->type), in_register(result_of(node)));
    }
}

void emit_float_comparison(char type, enum reg left, enum reg right)
{
    x86(X86_FLOAT_COMPARE | (type == 'D' ? X86_WORDS : 0), left, in_register(right));
}

/* For a NaN or too large a value the processor gives the smallest integer, the only one from which 1 overflows. */
static void float_to_integer(const struct ir_node *node, uint32_t size)
{
    enum reg result = result_of(node), input = operand_of(node, 0);
    x86(X86_FLOAT_TO_INTEGER | precision_of(node->type) | size, result, in_register(input));
    x86_with_constant(X86_CMP | size, in_register(result), 1);
    uint8_t *fits = x86_jump(IF_OVERFLOW ^ 1, NULL);
    x86(X86_VECTOR_XOR, SPARE_XMM, in_register(SPARE_XMM));
    emit_float_comparison(node->type, input, SPARE_XMM);
    x86_load_constant(RAX, size ? INT64_MAX : INT32_MAX);
    x86((X86_MOVE_IF + IF_ABOVE) | X86_WIDE, result, in_register(RAX));
    x86_load_constant(RAX, 0);
    x86((X86_MOVE_IF + IF_UNORDERED) | X86_WIDE, result, in_register(RAX));
    x86_aim_here(fits);
}

/* The instruction keeps the rest of its register, which must be zero and is better not waited for. */
void emit_fresh_float(const struct ir_node *node, uint32_t opcode)
{
    uint32_t place = node->result == node->operands[0] ? SPARE_VECTOR : node->result;
    x86(X86_VECTOR_XOR, place % REGISTER_COUNT, in_register(place % REGISTER_COUNT));
    x86(opcode, place % REGISTER_COUNT, in_register(operand_of(node, 0)));
    emit_move(node->result, place);
}

static void convert(const struct ir_node *node)
{
    char from = node->type, to = (char)node->operation;
    if (ir_is_floating_type(to))
        emit_fresh_float(node, ir_is_floating_type(from) ? X86_FLOAT_RESIZE | precision_of(from)
                                                         : X86_FLOAT_FROM_INTEGER | precision_of(to) | size_of(from));
    else if (ir_is_floating_type(from))
        float_to_integer(node, size_of(to));
    else
        x86(to == 'J' ? X86_LOAD_SIGNED_32 : x86_load_opcode(to), result_of(node), in_register(operand_of(node, 0)));
}

/* An unordered pair sets the flags as "below" does. */
static void compare(const struct ir_node *node)
{
    bool is_swapped = node->operation, is_long = node->type == 'J';
    enum reg result = result_of(node);
    x86_load_constant(result, 0);
    x86_load_constant(RAX, 0);
    if (is_long)
        x86(X86_CMP | X86_WIDE, operand_of(node, 0), in_register(operand_of(node, 1)));
    else
        emit_float_comparison(node->type, operand_of(node, is_swapped), operand_of(node, !is_swapped));
    x86(X86_SET_IF + (is_long ? IF_GREATER : IF_ABOVE), RAX, in_register(is_swapped ? RAX : result));
    x86(X86_SET_IF + (is_long ? IF_LESS : IF_BELOW), RAX, in_register(is_swapped ? result : RAX));
    x86(X86_SUB, result, in_register(RAX));
}

void emit_arithmetic(const struct ir_node *node)
{
    switch (node->kind) {
    case IR_integer:
        integer_arithmetic(node);
        break;
    case IR_floating:
        float_arithmetic(node);
        break;
    case IR_negate:
        negate(node);
        break;
    case IR_convert:
        convert(node);
        break;
    default:
        compare(node);
    }
}

void emit_comparison(const struct ir_node *node)
{
    enum reg left = operand_of(node, 0);
    if (ir_is_floating_type(node->type))
        emit_float_comparison(node->type, left, operand_of(node, 1));
    else if (!is_immediate(node, 1))
        x86(X86_CMP | size_of(node->type), left, in_register(operand_of(node, 1)));
    else if (immediate_of(node, 1) == 0)
        x86(X86_TEST | size_of(node->type), left, in_register(left));
    else
        x86_with_constant(X86_CMP | size_of(node->type), in_register(left), immediate_of(node, 1));
}
