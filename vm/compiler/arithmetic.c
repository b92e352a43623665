/* Generates arithmetic, conversions and comparisons. Floating-point values live in the ordinary registers too. */
#include "vm/compiler/generator.h"

#include "vm/interp/arithmetic.h"

#include <math.h>

/* The second operand of an integer operation. */
struct second {
    bool is_constant;
    int32_t constant;
    enum reg reg;
};

/* Dividing by 0 throws, and by -1 can overflow. */
static enum reg divide(struct generator *generator, uint32_t size, enum reg left, struct second right,
                       bool wants_remainder)
{
    if (right.is_constant) {
        x86_store_constant(size, in_register(RCX), right.constant);
        right.reg = RCX;
    }
    if (!right.is_constant || right.constant == 0 || right.constant == -1) {
        x86(X86_LEA | size, RAX, at_offset(right.reg, 1));
        x86_with_constant(X86_CMP | size, in_register(RAX), 2);
        generator_exit_if(generator, IF_BELOW);
    }
    x86_move(RAX, left);
    x86_extend_into_rdx(size);
    x86_unary(X86_DIVIDE | size, in_register(right.reg));
    return wants_remainder ? RDX : RAX;
}

static void shift(uint32_t unary, enum reg result, struct second count)
{
    if (count.is_constant) {
        x86_shift(unary, result, (uint8_t)count.constant);
    } else {
        x86_move(RCX, count.reg);
        x86_unary(unary, in_register(result));
    }
}

static void combine(uint32_t opcode, enum reg result, enum reg left, struct second right)
{
    uint32_t size = opcode & X86_WIDE;
    if (opcode == (X86_ADD | size)) {
        x86(X86_LEA | size, result,
            right.is_constant ? at_offset(left, right.constant) : at_index(left, right.reg, 0, 0));
    } else if (!right.is_constant) {
        x86_move(result, left);
        x86(opcode, result, in_register(right.reg));
    } else if (opcode == (X86_MULTIPLY | size)) {
        x86_store_constant(size, in_register(result), right.constant);
        x86(opcode, result, in_register(left));
    } else {
        x86_move(result, left);
        x86_with_constant(opcode, in_register(result), right.constant);
    }
}

static enum reg integer_arithmetic(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    const struct op_properties *op = properties_of(generator);
    uint32_t size = op->type == 'J' ? X86_WIDE : 0;
    enum op_arithmetic operation = op->arithmetic;
    enum reg left = generator_use(generator, at->b);
    struct second right = {.is_constant = true, .constant = at->x};
    if (!op->with_constant && !generator_constant(generator, at->c, size, &right.constant))
        right = (struct second){.reg = generator_use(generator, at->c)};
    enum reg result = generator_spare(generator);
    if (operation == ARITHMETIC_div || operation == ARITHMETIC_rem) {
        x86_move(result, divide(generator, size, left, right, operation == ARITHMETIC_rem));
    } else if (operation == ARITHMETIC_shl || operation == ARITHMETIC_shr || operation == ARITHMETIC_ushr) {
        x86_move(result, left);
        shift(x86_integer_opcode(operation) | size, result, right);
    } else {
        combine(x86_integer_opcode(operation) | size, result, left, right);
    }
    return result;
}

static void to_vector(enum reg vector, enum reg reg)
{
    x86(X86_TO_VECTOR | X86_WIDE, vector, in_register(reg));
}

static void from_vector(enum reg result, bool is_double)
{
    x86(X86_FROM_VECTOR | (is_double ? X86_WIDE : 0), XMM0, in_register(result));
}

static uint32_t precision(bool is_double)
{
    return is_double ? X86_DOUBLE : X86_SINGLE;
}

static uint64_t float_remainder(union value left, union value right)
{
    return float_value(fmodf(left.f, right.f)).bits;
}

static uint64_t double_remainder(union value left, union value right)
{
    return double_value(java_drem(left.d, right.d)).bits;
}

static void float_arithmetic(const struct op_properties *op, enum reg result, enum reg left, enum reg right)
{
    bool is_double = op->type == 'D';
    if (op->arithmetic == ARITHMETIC_rem) {
        x86_move(RAX, left);
        x86_move(RDX, right);
        crossing_emit_help(is_double ? double_remainder : float_remainder);
        x86_move(result, RAX);
        return;
    }
    bool right_first = float_has_right_first(op->arithmetic);
    to_vector(XMM0, right_first ? right : left);
    to_vector(XMM1, right_first ? left : right);
    x86(x86_float_opcode(op->arithmetic) | precision(is_double), XMM0, in_register(XMM1));
    from_vector(result, is_double);
}

/* An unordered pair sets the flags as "below" does. */
static void compare(const struct op_properties *op, enum reg result, enum reg left, enum reg right)
{
    bool unordered_is_greater = op->nan_is_greater, is_long = op->type == 'J';
    if (is_long) {
        x86(X86_CMP | X86_WIDE, left, in_register(right));
    } else {
        to_vector(XMM0, unordered_is_greater ? right : left);
        to_vector(XMM1, unordered_is_greater ? left : right);
        x86(X86_FLOAT_COMPARE | (op->type == 'D' ? X86_WORDS : 0), XMM0, in_register(XMM1));
    }
    x86_load_constant(result, 0);
    x86_load_constant(RAX, 0);
    x86(X86_SET_IF + (is_long ? IF_GREATER : IF_ABOVE), RAX, in_register(unordered_is_greater ? RAX : result));
    x86(X86_SET_IF + (is_long ? IF_LESS : IF_BELOW), RAX, in_register(unordered_is_greater ? result : RAX));
    x86(X86_SUB, result, in_register(RAX));
}

static void integer_to_float(enum reg result, enum reg input, uint32_t size, bool to_double)
{
    x86(X86_VECTOR_XOR, XMM0, in_register(XMM0));
    x86(X86_FLOAT_FROM_INTEGER | precision(to_double) | size, XMM0, in_register(input));
    from_vector(result, to_double);
}

/* For a NaN or too large a value the processor gives the smallest integer, the only one that overflows here. */
static void float_to_integer(struct generator *generator, enum reg result, enum reg input, uint32_t size,
                             bool from_double)
{
    to_vector(XMM0, input);
    x86(X86_FLOAT_TO_INTEGER | precision(from_double) | size, result, in_register(XMM0));
    x86_with_constant(X86_CMP | size, in_register(result), 1);
    generator_exit_if(generator, IF_OVERFLOW);
}

static bool is_floating(char type)
{
    return type == 'F' || type == 'D';
}

static void negate(char type, enum reg result, enum reg input)
{
    if (is_floating(type)) {
        x86_load_constant(result, type == 'D' ? 1UL << 63 : 1UL << 31);
        x86(X86_XOR | X86_WIDE, result, in_register(input));
    } else {
        x86_move(result, input);
        x86_unary(X86_NEGATE | (type == 'J' ? X86_WIDE : 0), in_register(result));
    }
}

static void convert(struct generator *generator, enum reg result, enum reg input)
{
    char from = properties_of(generator)->type, to = properties_of(generator)->converts_to;
    if (is_floating(from) && is_floating(to)) {
        to_vector(XMM0, input);
        x86(X86_FLOAT_RESIZE | precision(from == 'D'), XMM0, in_register(XMM0));
        from_vector(result, to == 'D');
    } else if (is_floating(to)) {
        integer_to_float(result, input, from == 'J' ? X86_WIDE : 0, to == 'D');
    } else if (is_floating(from)) {
        float_to_integer(generator, result, input, to == 'J' ? X86_WIDE : 0, from == 'D');
    } else {
        x86(to == 'J' ? X86_LOAD_SIGNED_32 : x86_load_opcode(to), result, in_register(input));
    }
}

void generate_arithmetic(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    const struct op_properties *op = properties_of(generator);
    if (op->kind == KIND_INTEGER) {
        generator_define(generator, at->a, integer_arithmetic(generator));
        return;
    }
    bool is_binary = op->kind == KIND_FLOAT || op->kind == KIND_COMPARISON;
    enum reg left = generator_use(generator, at->b), right = is_binary ? generator_use(generator, at->c) : left;
    enum reg result = generator_spare(generator);
    if (op->kind == KIND_FLOAT)
        float_arithmetic(op, result, left, right);
    else if (op->kind == KIND_COMPARISON)
        compare(op, result, left, right);
    else if (op->kind == KIND_NEGATION)
        negate(op->type, result, left);
    else
        convert(generator, result, left);
    generator_define(generator, at->a, result);
}
