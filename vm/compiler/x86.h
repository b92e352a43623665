/* Encodes the x86-64 instructions that the compiler uses. All code lies below 2 GB, so 32 bits hold any address. */
#pragma once

#include "vm/arena/arena.h"
#include "vm/interp/operations.h"

enum reg { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, REGISTER_COUNT, NO_REGISTER };

/* An instruction's opcode says whether a number means a vector register. */
#define XMM0 RAX
#define XMM1 RCX

/* The processor's numbers; flipping the lowest bit negates one. */
enum condition {
    IF_OVERFLOW = 0x0,
    IF_BELOW = 0x2,
    IF_NOT_BELOW = 0x3,
    IF_EQUAL = 0x4,
    IF_NOT_EQUAL = 0x5,
    IF_NOT_ABOVE = 0x6,
    IF_ABOVE = 0x7,
    IF_NEGATIVE = 0x8,
    IF_UNORDERED = 0xa,
    IF_LESS = 0xc,
    IF_NOT_LESS = 0xd,
    IF_NOT_GREATER = 0xe,
    IF_GREATER = 0xf,
    ALWAYS = 0x10,
};

/* An opcode byte, and above it what comes before that byte. */
enum opcode {
    X86_ESCAPED = 0x100,
    X86_WIDE = 0x200,       /* 64-bit operands */
    X86_BYTES = 0x400,      /* names a register's low byte */
    X86_ESCAPED_38 = 0x800, /* these three only for x86_vector */
    X86_ESCAPED_3A = 0x1000,
    X86_HALF_VECTOR = 0x2000,
    X86_WORDS = 0x66 << 16,
    X86_DOUBLE = 0xf2 << 16,
    X86_SINGLE = 0xf3 << 16,

    /* The register comes first and the operand second, unless the name says "store". */
    X86_ADD = 0x03,
    X86_OR = 0x0b,
    X86_AND = 0x23,
    X86_SUB = 0x2b,
    X86_XOR = 0x33,
    X86_CMP = 0x3b,
    X86_TEST = 0x85,
    X86_STORE_8 = 0x88 | X86_BYTES,
    X86_STORE = 0x89,
    X86_LOAD = 0x8b,
    X86_LEA = 0x8d,
    X86_LOAD_SIGNED_32 = 0x63 | X86_WIDE,
    X86_MULTIPLY = 0xaf | X86_ESCAPED,
    X86_LOAD_UNSIGNED_8 = 0xb6 | X86_ESCAPED | X86_BYTES,
    X86_LOAD_UNSIGNED_16 = 0xb7 | X86_ESCAPED,
    X86_LOAD_SIGNED_8 = 0xbe | X86_ESCAPED | X86_BYTES,
    X86_LOAD_SIGNED_16 = 0xbf | X86_ESCAPED,
    X86_BIT_COUNT = 0xb8 | X86_ESCAPED | X86_SINGLE,
    X86_TRAILING_ZEROS = 0xbc | X86_ESCAPED | X86_SINGLE,
    X86_LEADING_ZEROS = 0xbd | X86_ESCAPED | X86_SINGLE,
    X86_MOVE_IF = 0x40 | X86_ESCAPED,            /* plus a condition */
    X86_SET_IF = 0x90 | X86_ESCAPED | X86_BYTES, /* plus a condition */

    /* The register is a vector register. Most need X86_SINGLE or X86_DOUBLE. */
    X86_TO_VECTOR = 0x6e | X86_ESCAPED | X86_WORDS,
    X86_FROM_VECTOR = 0x7e | X86_ESCAPED | X86_WORDS,
    X86_VECTOR_MOVE = 0x28 | X86_ESCAPED,
    X86_FLOAT_FROM_INTEGER = 0x2a | X86_ESCAPED,
    X86_FLOAT_TO_INTEGER = 0x2c | X86_ESCAPED, /* here the operand is the vector register */
    X86_FLOAT_COMPARE = 0x2e | X86_ESCAPED,    /* of doubles with X86_WORDS */
    X86_FLOAT_ROOT = 0x51 | X86_ESCAPED,
    X86_VECTOR_XOR = 0x57 | X86_ESCAPED,
    X86_FLOAT_ADD = 0x58 | X86_ESCAPED,
    X86_FLOAT_MULTIPLY = 0x59 | X86_ESCAPED,
    X86_FLOAT_RESIZE = 0x5a | X86_ESCAPED,
    X86_FLOAT_SUB = 0x5c | X86_ESCAPED,
    X86_FLOAT_DIVIDE = 0x5e | X86_ESCAPED,
    X86_FUSED_MULTIPLY_ADD =
        0xb9 | X86_ESCAPED_38 | X86_WORDS | X86_HALF_VECTOR, /* for x86_vector; of doubles with X86_WIDE */
};

/* Instructions with one operand: the opcode, and in the highest byte the number that takes the register's place. */
enum unary {
    X86_NEGATE = 0xf7 | 3 << 24,
    X86_MULTIPLY_UNSIGNED = 0xf7 | 4 << 24, /* these two RAX, into RDX and RAX */
    X86_MULTIPLY_WIDELY = 0xf7 | 5 << 24,
    X86_INCREMENT = 0xff,
    X86_DECREMENT = 0xff | 1 << 24,
    X86_DIVIDE = 0xf7 | 7 << 24,
    X86_ROTATE_LEFT = 0xd3, /* these four by RCX */
    X86_SHIFT_LEFT = 0xd3 | 4 << 24,
    X86_SHIFT_RIGHT = 0xd3 | 5 << 24,
    X86_SHIFT_SIGNED = 0xd3 | 7 << 24,
    X86_CALL = 0xff | 2 << 24,
    X86_JUMP = 0xff | 4 << 24,
    X86_PUSH = 0xff | 6 << 24,
    X86_POP = 0x8f,
};

/* A register, or memory at base + (index << shift) + displacement. */
struct place_operand {
    bool is_register;
    uint8_t base, index, shift;
    int32_t displacement;
};

static inline struct place_operand in_register(enum reg reg)
{
    return (struct place_operand){.is_register = true, .base = (uint8_t)reg, .index = NO_REGISTER};
}

static inline struct place_operand at_index(enum reg base, enum reg index, uint32_t shift, int64_t displacement)
{
    return (struct place_operand){false, (uint8_t)base, (uint8_t)index, (uint8_t)shift, (int32_t)displacement};
}

static inline struct place_operand at_offset(enum reg base, int64_t displacement)
{
    return at_index(base, NO_REGISTER, 0, displacement);
}

static inline struct place_operand at_address(const void *address)
{
    return at_offset(NO_REGISTER, narrow_pointer(address));
}

/* Where the next instruction goes. */
extern uint8_t *x86_cursor;

/* `opcode` is an enum opcode, `unary` an enum unary; either may have more of the former's flags. */
void x86(uint32_t opcode, enum reg reg, struct place_operand operand);
void x86_unary(uint32_t unary, struct place_operand operand);
/* One of X86_ADD to X86_CMP, with X86_WIDE or X86_BYTES if need be. */
void x86_with_constant(uint32_t opcode, struct place_operand operand, int32_t constant);
void x86_shift(uint32_t unary, enum reg reg, uint8_t count);
/* `size` is 0, X86_WIDE, X86_WORDS or X86_BYTES. */
void x86_store_constant(uint32_t size, struct place_operand operand, int32_t constant);
/* These two leave the flags alone. */
void x86_load_constant(enum reg reg, uint64_t constant);
void x86_move(enum reg to, enum reg from);
void x86_multiply_by(uint32_t size, enum reg reg, struct place_operand operand, int32_t constant);
void x86_extend_into_rdx(uint32_t size);
void x86_reverse_bytes(uint32_t size, enum reg reg);
/* A double, to the nearest whole number (0), down (1) or up (2). Needs AVX. */
void x86_round(enum reg result, enum reg input, uint32_t mode);
/* AVX2, on 32 bytes. `first` is 0 for an instruction that has only one input. */
void x86_vector(uint32_t opcode, enum reg reg, enum reg first, struct place_operand operand);
void x86_vector_shift(uint32_t unary, enum reg result, enum reg input, uint8_t count);
void x86_clear_upper_halves(void);
void x86_return(void);
void x86_call(const void *target);

/* Returns what x86_aim takes, so `target` may be NULL until it is known. */
uint8_t *x86_jump(enum condition condition, const void *target);
void x86_aim(uint8_t *jump, const void *target);

static inline void x86_aim_here(uint8_t *jump)
{
    x86_aim(jump, x86_cursor);
}

/* Overwrites the first five bytes of earlier code with a jump. */
void x86_redirect(const void *code, const void *target);
/* Fills with instructions that do nothing. */
void x86_align(size_t alignment);

/* What stands for the interpreter's operations. `type` is as in struct op_properties, and no reference. */
uint32_t x86_load_opcode(char type);
uint32_t x86_store_opcode(char type);
/* An enum unary for a shift. Neither is for a remainder, nor the first for a division. */
uint32_t x86_integer_opcode(enum op_arithmetic operation);
uint32_t x86_float_opcode(enum op_arithmetic operation);
enum condition x86_condition(enum op_test test);
/* The signed condition that holds with the operands exchanged. */
enum condition x86_mirrored(enum condition condition);

/* The order decides which of two NaNs comes out; see vm/interp/arithmetic.h. */
static inline bool float_has_right_first(enum op_arithmetic operation)
{
    return operation == ARITHMETIC_add || operation == ARITHMETIC_mul;
}
