/* The encodings. */
#include "vm/compiler/x86.h"

#include <string.h>

enum { REX = 0x40, NO_DISPLACEMENT = 0x00, SHORT_DISPLACEMENT = 0x40, LONG_DISPLACEMENT = 0x80, DIRECT = 0xc0 };

uint8_t *x86_cursor MACHINE_STATE;

static void put(uint64_t value, size_t bytes)
{
    memcpy(x86_cursor, &value, bytes);
    x86_cursor += bytes;
}

static bool fits_byte(int32_t value)
{
    return value == (int8_t)value;
}

static uint32_t high_bit(uint32_t reg)
{
    return reg != NO_REGISTER && reg >= R8;
}

/* RSP's number says "another byte follows" or "no index", and RBP's "no base". */
static void put_operand(uint32_t reg, struct place_operand operand)
{
    uint32_t middle = (reg & 7) << 3, base = operand.base & 7;
    uint32_t scaled = (uint32_t)operand.shift << 6 | (operand.index == NO_REGISTER ? RSP : operand.index & 7U) << 3;
    if (operand.is_register) {
        put(DIRECT | middle | base, 1);
        return;
    }
    if (operand.base == NO_REGISTER) {
        put(middle | RSP | (scaled | RBP) << 8, 2);
        put((uint32_t)operand.displacement, 4);
        return;
    }
    uint32_t mode = operand.displacement == 0 && base != RBP ? NO_DISPLACEMENT
                    : fits_byte(operand.displacement)        ? SHORT_DISPLACEMENT
                                                             : LONG_DISPLACEMENT;
    if (operand.index == NO_REGISTER && base != RSP)
        put(mode | middle | base, 1);
    else
        put(mode | middle | RSP | (scaled | base) << 8, 2);
    if (mode == SHORT_DISPLACEMENT)
        put((uint32_t)operand.displacement, 1);
    else if (mode == LONG_DISPLACEMENT)
        put((uint32_t)operand.displacement, 4);
}

void x86(uint32_t opcode, enum reg reg, struct place_operand operand)
{
    uint32_t rex =
        (opcode & X86_WIDE ? 8 : 0) | high_bit(reg) << 2 | high_bit(operand.index) << 1 | high_bit(operand.base);
    if (opcode >> 16 & UINT8_MAX)
        put(opcode >> 16, 1);
    if (rex || opcode & X86_BYTES)
        put(REX | rex, 1);
    if (opcode & X86_ESCAPED)
        put(0x0f, 1);
    put(opcode, 1);
    put_operand(reg, operand);
}

void x86_unary(uint32_t unary, struct place_operand operand)
{
    x86(unary, unary >> 24, operand);
}

void x86_with_constant(uint32_t opcode, struct place_operand operand, int32_t constant)
{
    uint32_t form = opcode & X86_BYTES ? 0x80 : fits_byte(constant) ? 0x83 : 0x81;
    x86((opcode & ~(uint32_t)UINT8_MAX) | form, opcode >> 3 & 7, operand);
    if (form == 0x81)
        put((uint32_t)constant, 4);
    else
        put((uint32_t)constant, 1);
}

void x86_shift(uint32_t unary, enum reg reg, uint8_t count)
{
    x86_unary((unary & ~(uint32_t)UINT8_MAX) | 0xc1, in_register(reg));
    put(count, 1);
}

void x86_store_constant(uint32_t size, struct place_operand operand, int32_t constant)
{
    x86(size | (size == X86_BYTES ? 0xc6 : 0xc7), RAX, operand);
    put((uint32_t)constant, size == X86_BYTES ? 1 : size == X86_WORDS ? 2 : 4);
}

void x86_load_constant(enum reg reg, uint64_t constant)
{
    bool is_wide = constant > UINT32_MAX;
    if (is_wide || high_bit(reg))
        put(REX | (is_wide ? 8 : 0) | high_bit(reg), 1);
    put(0xb8 | (reg & 7), 1);
    put(constant, is_wide ? 8 : 4);
}

void x86_move(enum reg to, enum reg from)
{
    if (to != from)
        x86(X86_LOAD | X86_WIDE, to, in_register(from));
}

void x86_multiply_by(uint32_t size, enum reg reg, struct place_operand operand, int32_t constant)
{
    x86(0x69 | size, reg, operand);
    put((uint32_t)constant, 4);
}

void x86_extend_into_rdx(uint32_t size)
{
    if (size & X86_WIDE)
        put(REX | 8, 1);
    put(0x99, 1);
}

void x86_reverse_bytes(uint32_t size, enum reg reg)
{
    put(REX | (size & X86_WIDE ? 8 : 0) | high_bit(reg), 1);
    put(0x0f | (0xc8U | (reg & 7)) << 8, 2);
}

void x86_round(enum reg result, enum reg input, uint32_t mode)
{
    x86_vector(0x0b | X86_ESCAPED_3A | X86_WORDS | X86_HALF_VECTOR, result, input, in_register(input));
    put(mode, 1);
}

void x86_vector(uint32_t opcode, enum reg reg, enum reg first, struct place_operand operand)
{
    uint32_t high_bits = high_bit(reg) << 2 | high_bit(operand.index) << 1 | high_bit(operand.base);
    put(0xc4, 1);
    put(~high_bits << 5 | (opcode & X86_ESCAPED_3A ? 3 : opcode & X86_ESCAPED_38 ? 2 : 1), 1);
    put((opcode & X86_WIDE ? 0x80 : 0) | (~first & 15U) << 3 | (opcode & X86_HALF_VECTOR ? 0 : 4) |
            !!(opcode & X86_WORDS),
        1);
    put(opcode, 1);
    put_operand(reg, operand);
}

void x86_vector_shift(uint32_t unary, enum reg result, enum reg input, uint8_t count)
{
    x86_vector(unary, unary >> 24, result, in_register(input));
    put(count, 1);
}

void x86_clear_upper_halves(void)
{
    put(0x77f8c5, 3);
}

void x86_return(void)
{
    put(0xc3, 1);
}

void x86_aim(uint8_t *jump, const void *target)
{
    uint32_t distance = narrow_pointer(target) - narrow_pointer(jump);
    memcpy(jump - sizeof distance, &distance, sizeof distance);
}

static uint8_t *put_target(const void *target)
{
    x86_cursor += sizeof(uint32_t);
    x86_aim(x86_cursor, target);
    return x86_cursor;
}

void x86_call(const void *target)
{
    put(0xe8, 1);
    put_target(target);
}

uint8_t *x86_jump(enum condition condition, const void *target)
{
    if (condition == ALWAYS)
        put(0xe9, 1);
    else
        put(0x0f | (0x80U | condition) << 8, 2);
    return put_target(target);
}

void x86_redirect(const void *code, const void *target)
{
    uint8_t *end = x86_cursor;
    x86_cursor = (uint8_t *)code;
    x86_jump(ALWAYS, target);
    x86_cursor = end;
}

void x86_align(size_t alignment)
{
    static const uint64_t no_operations[] = {0,        0x90,       0x9066,   0x1f0f,  0x401f0f,
                                             0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
    for (size_t gap; (gap = -(uintptr_t)x86_cursor % alignment);) {
        gap = gap < sizeof(uint64_t) ? gap : sizeof(uint64_t);
        put(no_operations[gap], gap);
    }
}

uint32_t x86_load_opcode(char type)
{
    static const uint32_t opcodes[] = {
        ['Z'] = X86_LOAD_SIGNED_8,  ['B'] = X86_LOAD_SIGNED_8, ['C'] = X86_LOAD_UNSIGNED_16,
        ['S'] = X86_LOAD_SIGNED_16, ['I'] = X86_LOAD,          ['J'] = X86_LOAD | X86_WIDE};
    return opcodes[(uint8_t)type];
}

uint32_t x86_store_opcode(char type)
{
    static const uint32_t opcodes[] = {
        ['Z'] = X86_STORE_8,           ['B'] = X86_STORE_8, ['C'] = X86_STORE | X86_WORDS,
        ['S'] = X86_STORE | X86_WORDS, ['I'] = X86_STORE,   ['J'] = X86_STORE | X86_WIDE};
    return opcodes[(uint8_t)type];
}

uint32_t x86_integer_opcode(enum op_arithmetic operation)
{
    static const uint32_t opcodes[] = {[ARITHMETIC_add] = X86_ADD,          [ARITHMETIC_sub] = X86_SUB,
                                       [ARITHMETIC_mul] = X86_MULTIPLY,     [ARITHMETIC_shl] = X86_SHIFT_LEFT,
                                       [ARITHMETIC_shr] = X86_SHIFT_SIGNED, [ARITHMETIC_ushr] = X86_SHIFT_RIGHT,
                                       [ARITHMETIC_and] = X86_AND,          [ARITHMETIC_or] = X86_OR,
                                       [ARITHMETIC_xor] = X86_XOR};
    return opcodes[operation];
}

uint32_t x86_float_opcode(enum op_arithmetic operation)
{
    static const uint32_t opcodes[] = {[ARITHMETIC_add] = X86_FLOAT_ADD,
                                       [ARITHMETIC_sub] = X86_FLOAT_SUB,
                                       [ARITHMETIC_mul] = X86_FLOAT_MULTIPLY,
                                       [ARITHMETIC_div] = X86_FLOAT_DIVIDE};
    return opcodes[operation];
}

enum condition x86_condition(enum op_test test)
{
    static const enum condition conditions[] = {
        [TEST_eq] = IF_EQUAL,    [TEST_ne] = IF_NOT_EQUAL, [TEST_lt] = IF_LESS,
        [TEST_ge] = IF_NOT_LESS, [TEST_gt] = IF_GREATER,   [TEST_le] = IF_NOT_GREATER};
    return conditions[test];
}

enum condition x86_mirrored(enum condition condition)
{
    return condition >= IF_LESS ? condition ^ (IF_LESS ^ IF_GREATER) : condition;
}
