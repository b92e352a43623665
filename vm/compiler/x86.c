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

void x86_extend_into_rdx(uint32_t size)
{
    if (size & X86_WIDE)
        put(REX | 8, 1);
    put(0x99, 1);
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
