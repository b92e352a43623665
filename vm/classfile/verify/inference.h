/* Verification by type inference, for class files without stack maps: a data flow analysis that follows subroutines.
 *
 * Every instruction has a state of its own, and instructions are revisited in the order of the code. That is the order
 * in which HotSpot's older verifier meets faults and loads classes. States share their parts, which never change. */
#pragma once

#include "vm/classfile/verify/verification.h"

/* A long or a double is one item. */
struct stack_item {
    vtype type;
    const struct stack_item *below;
};

/* A subroutine that is running on every path to an instruction. */
struct active_subroutine {
    uint32_t entry;    /* its offset */
    uint64_t *touched; /* a bit for each local that it has read or written */
};

enum flow_flag {
    MAY_BE_UNCONSTRUCTED = 1, /* `this`, in a constructor */
    MAY_HAVE_FAILED = 2,      /* in a handler around the call to the superclass's constructor */
};

struct inferred_state {
    const struct stack_item *stack;
    const vtype *locals;
    const struct active_subroutine *subroutines; /* the outermost first */
    uint32_t stack_slots, local_count, subroutine_count;
    uint8_t flags; /* enum flow_flag */
};

struct flow_node {
    struct decoded_bytecode instruction;
    uint32_t offset;
    bool reached, changed;
    bool restricted;             /* names a member that verification_find_protected restricts */
    struct flow_node *returner;  /* of a jsr: the ret that comes back to it */
    struct inferred_state state; /* before the instruction */
};

struct inference {
    struct verification *v;
    const struct method_info *method;
    struct flow_node *nodes;
    uint32_t node_count;
    struct flow_node **node_at; /* by offset; NULL inside an instruction */
    size_t mask_words;          /* of a subroutine's `touched` */
    vtype result;
};

/* inference_operands.c */
bool inference_refuse(struct inference *f, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
/* Makes the nodes, and checks all that does not depend on the flow of types. */
bool inference_prepare(struct inference *f);

/* inference_merge.c */
bool inference_is_assignable(struct inference *f, vtype from, vtype to);
/* Widens the state of `node` so that it also covers `state`, and marks the node if that changed it. */
bool inference_merge(struct inference *f, const struct inferred_state *state, struct flow_node *node);
/* Each of these gives `state` a copy of one part, to be changed. */
vtype *inference_copy_locals(struct inference *f, struct inferred_state *state, uint32_t count);
struct active_subroutine *inference_copy_subroutines(struct inference *f, struct inferred_state *state, uint32_t count);
/* Replaces the types from `first` to `last`, in the locals and on the stack. */
void inference_replace(struct inference *f, struct inferred_state *state, vtype first, vtype last, vtype replacement);
/* Tells the running subroutines that a local was read or written. */
void inference_touch(struct inference *f, struct inferred_state *state, uint32_t local);

static inline bool subroutine_touched(const struct active_subroutine *subroutine, uint32_t local)
{
    return subroutine->touched[local / 64] >> local % 64 & 1;
}

/* inference_step.c. Changes `state` as the instruction does. */
bool inference_step(struct inference *f, const struct flow_node *node, struct inferred_state *state);
