/* A method's bytecode as an array of uniform nodes, with a copy of each jsr subroutine for each way to reach it. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/classfile/bytecode.h"
#include "vm/classfile/classfile.h"

/* Short, wide and far forms are reduced to one: iload_1 is iload, sipush and iconst_0 are bipush, ldc2_w is ldc. */
struct node {
    uint16_t offset;
    uint8_t opcode;
    bool is_label : 1;     /* control can arrive other than from the node before */
    bool starts_range : 1; /* of an exception handler */
    int32_t operand;       /* a local, a constant pool index, a small constant, or the node that a branch goes to */
    int32_t amount;        /* iinc's; multianewarray's dimensions; a switch's cases, without the default */
};

struct subroutine {
    uint32_t entry, first, last; /* nodes */
    uint8_t *reaches;            /* for each node; does not follow a jsr into its subroutine */
};

/* One copy of a subroutine. Context 0 is the method's own body. */
struct context {
    uint32_t parent, caller; /* the context and the node of its jsr */
    uint32_t subroutine;
};

/* A node in a context. */
struct place {
    uint32_t context, node;
};

struct decoded {
    const struct method_info *info;
    struct node *nodes;
    uint32_t count;
    uint32_t locals;   /* that the code names */
    uint32_t *node_at; /* by bytecode offset */
    bool uses_monitors;
    VECTOR(struct subroutine) subroutines; /* empty for a method without jsr */
    VECTOR(struct context) contexts;
};

/* Returns NULL, or what is wrong with the code. Call decoded_free in either case. */
const char *decode(struct decoded *decoded, const struct method_info *info);
void decoded_free(struct decoded *decoded);

/* The key and the target node of a switch's case; the default comes after the last. */
uint32_t decoded_case(const struct decoded *decoded, const struct node *node, int32_t index, int32_t *key);

/* Where control is when it goes to `node` from within `context`: code that an outer context reaches too is the outer
 * one's, which is how a subroutine is left without ret. */
struct place decoded_place(const struct decoded *decoded, uint32_t context, uint32_t node);
/* The context that the jsr at `from` opens, which is made on first use. */
uint32_t decoded_call_context(struct decoded *decoded, struct place from);
/* Where that jsr leads. It is in an outer context if one seems to reach the subroutine's code too. */
struct place decoded_enter(struct decoded *decoded, struct place from);

static inline bool node_is_branch(const struct node *node)
{
    return (node->opcode >= BC_ifeq && node->opcode <= BC_goto) || node->opcode == BC_ifnull ||
           node->opcode == BC_ifnonnull;
}

static inline bool node_is_switch(const struct node *node)
{
    return node->opcode == BC_tableswitch || node->opcode == BC_lookupswitch;
}

static inline bool node_falls_through(const struct node *node)
{
    return (node->opcode < BC_goto || node->opcode > BC_return) && node->opcode != BC_athrow;
}

static inline bool handler_covers(const struct handler_info *handler, uint32_t offset)
{
    return offset >= handler->start && offset < handler->end;
}
