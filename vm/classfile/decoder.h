/* Decodes instructions for the analyses that read class-file code, so that each sees one form of every operation. */
#pragma once

#include "vm/classfile/bytecode.h"

#include <stdbool.h>

struct decoded_bytecode {
    uint8_t opcode;  /* iload for iload_2 and for wide iload; likewise ldc for ldc_w, goto for goto_w, jsr for jsr_w */
    bool wide;       /* had the prefix */
    uint16_t length; /* in bytes */
    int32_t operand; /* a local, a constant pool index, a branch's distance or newarray's type */
};

/* The instruction must be one for which bytecode_length is not 0. */
struct decoded_bytecode decode_instruction(const uint8_t *code, uint32_t code_length, uint32_t offset);

static inline bool opcode_loads_local(uint8_t opcode)
{
    return opcode >= BC_iload && opcode <= BC_aload;
}

static inline bool opcode_stores_local(uint8_t opcode)
{
    return opcode >= BC_istore && opcode <= BC_astore;
}

/* Conditional branches and goto. */
static inline bool opcode_branches(uint8_t opcode)
{
    return (opcode >= BC_ifeq && opcode <= BC_goto) || opcode == BC_ifnull || opcode == BC_ifnonnull;
}

static inline bool opcode_switches(uint8_t opcode)
{
    return opcode == BC_tableswitch || opcode == BC_lookupswitch;
}

/* Whether the next instruction can follow directly; after a jsr it cannot. */
static inline bool opcode_falls_through(uint8_t opcode)
{
    return !(opcode >= BC_goto && opcode <= BC_return) && opcode != BC_athrow;
}

/* For the eight loads from and the eight stores into an array: the descriptor letter of its elements, L for any
 * reference and B also for booleans. For any other opcode, 0. */
static inline char opcode_array_element(uint8_t opcode)
{
    if (opcode >= BC_iaload && opcode <= BC_saload)
        return "IJFDLBCS"[opcode - BC_iaload];
    return opcode >= BC_iastore && opcode <= BC_sastore ? "IJFDLBCS"[opcode - BC_iastore] : 0;
}

/* What pop to swap do, in slots: take `top` and then `under`, and put back `top` (unless it is a pop), `under`, and
 * `top` again (if it is a dup). */
struct stack_shuffle {
    uint8_t top, under, copies;
};

static inline bool opcode_shuffles(uint8_t opcode)
{
    return opcode >= BC_pop && opcode <= BC_swap;
}

struct stack_shuffle decode_shuffle(uint8_t opcode);

struct decoded_switch {
    const uint8_t *words; /* from the default's on */
    uint32_t case_count;
    bool sparse; /* a lookupswitch */
};

struct decoded_switch decode_switch(const uint8_t *code, uint32_t offset);
/* The distance to a case's code. The index `case_count` gives the default's. */
int32_t switch_distance(const struct decoded_switch *table, uint32_t index);
bool switch_is_sorted(const struct decoded_switch *table);
bool switch_padding_is_zero(const uint8_t *code, uint32_t offset);
