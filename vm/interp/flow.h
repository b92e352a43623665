/* Which registers hold references at each bytecode: a data-flow analysis over the decoded method.
 *
 * A local is a reference until it is overwritten, or until a path on which it is not one joins. */
#pragma once

#include "vm/classes/class.h"
#include "vm/interp/decode.h"

/* SLOT_RETURN + c is the return address of context c. The upper half of a long or a double is SLOT_DEAD. */
enum slot_type { SLOT_DEAD, SLOT_PRIMITIVE, SLOT_REFERENCE, SLOT_RETURN };

struct flow_state {
    uint32_t top; /* the register above the operand stack */
    bool pending;
    uint16_t types[];
};

struct flow {
    struct decoded *decoded;
    const struct classfile *file;
    uint32_t stack_start, registers; /* the last register is spare, for shuffling and for results that are dropped */
    VECTOR(struct flow_state **) states; /* by context and node: the state at each label that can be reached */
    struct flow_state *entry;            /* as the method is called, before any branch back to its start */
    size_t state_bytes;
};

/* How many slots a bytecode takes from the stack, and the descriptor letter of what it puts back ('V' for nothing). */
struct stack_effect {
    uint32_t pops;
    char pushes;
};

/* dup and its kin copy the top `copied` slots to below the top `spanned`. */
struct shuffle {
    uint32_t copied, spanned;
};

/* Returns NULL, or what is wrong with the code. Call flow_free in either case. */
const char *flow_analyse(struct flow *flow, struct decoded *decoded, const struct method *method);
void flow_free(struct flow *flow);

/* NULL where the place is no label, or is never reached. */
const struct flow_state *flow_state_at(const struct flow *flow, struct place place);
/* The caller frees it with meta_free. */
struct flow_state *flow_copy(const struct flow *flow, const struct flow_state *state);

/* Not for dup and its kin, nor swap. */
struct stack_effect flow_effect(const struct flow *flow, const struct node *node);
struct shuffle flow_shuffle(enum bytecode opcode);
/* Moves `state` past a node whose effect is known to fit. */
void flow_apply(struct flow_state *state, const struct node *node, struct stack_effect effect);
/* Moves `state` past any node but a jsr. False if the stack would overflow or underflow. */
bool flow_step(const struct flow *flow, struct flow_state *state, const struct node *node);
/* Where the ret at `node` goes, given that its local holds a return address. */
struct place flow_return_place(const struct flow *flow, const struct flow_state *state, const struct node *node);
