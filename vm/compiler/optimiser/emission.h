/* What the parts of the emitter share. A node's operands and result are locations; see placement.h. */
#pragma once

#include "vm/compiler/optimiser/placement.h"

#define SPARE_XMM ((enum reg)(SPARE_VECTOR - FIRST_VECTOR))

static inline enum reg operand_of(const struct ir_node *node, uint32_t index)
{
    return (enum reg)(node->operands[index] % REGISTER_COUNT);
}

static inline enum reg result_of(const struct ir_node *node)
{
    return (enum reg)(node->result % REGISTER_COUNT);
}

static inline bool is_immediate(const struct ir_node *node, uint32_t index)
{
    return node->operands[index] == NO_OPERAND;
}

static inline int32_t immediate_of(const struct ir_node *node, uint32_t index)
{
    return (int32_t)node->inputs[index]->number;
}

static inline uint32_t size_of(char type)
{
    return type == 'J' || type == 'D' ? X86_WIDE : 0;
}

/* emission.c */
/* May use RAX. */
void emit_move(uint32_t to, uint32_t from);
/* Brings an operand, which may be a constant, to a plain register. */
void emit_fetch(enum reg to, const struct ir_node *node, uint32_t index);
void emit_exit_if(const struct ir_node *node, enum condition condition);

/* emit_arithmetic.c */
void emit_arithmetic(const struct ir_node *node);
/* An instruction from the node's first operand to its result, which is a float or a double. */
void emit_fresh_float(const struct ir_node *node, uint32_t opcode);
void emit_float_comparison(char type, enum reg left, enum reg right);
/* Sets the flags for a check or a branch. */
void emit_comparison(const struct ir_node *node);

/* emit_objects.c: accesses, allocation and the tests of objects. */
void emit_object_operation(const struct ir_node *node);

/* emit_vectors.c */
/* `total` has room for a vector. */
void emit_vector_loop(const struct ir_node *node, struct place_operand total);
