/* An IR_vector_loop runs the first rounds of a counted loop, a vector of them at a time, for as long as the limit and
 * the budget allow. Its inputs are the first index, the limit, and then streams and invariants. Its value is the index
 * at which the plain loop goes on; its `pointer` is a struct vector_plan. */
#pragma once

#include "vm/compiler/optimiser/graph.h"

enum { VECTOR_BYTES = 32, VECTOR_MOST_STEPS = 32 };

enum vector_step_kind { VECTOR_BROADCAST, VECTOR_LOAD, VECTOR_STORE, VECTOR_COMPUTE, VECTOR_SHIFT };

struct vector_step {
    enum vector_step_kind kind;
    uint32_t opcode;
    uint8_t result, left, right; /* vector registers; a shift's `right` is its count */
    uint8_t input;               /* an invariant, or a *stream*: the address that index 0 would have */
};

struct vector_plan {
    uint32_t shift; /* of a lane's bytes */
    int32_t round_ticks;
    uint32_t streams, stored_streams; /* a bit for each input */
    uint32_t step_count;
    struct vector_step steps[VECTOR_MOST_STEPS];
    /* If the loop adds up, or the like: the lanes of this register, combined, are left for an IR_vector_total. */
    bool has_total;
    uint8_t total;
    enum op_arithmetic total_operation;
};

/* 0 if the processor has no such instruction for lanes of that size. */
uint32_t vector_opcode(const struct ir_node *node, uint32_t shift);
