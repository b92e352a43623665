/* What the register allocator needs to know first: where each value is live, and where and how it is used. */
#pragma once

#include "vm/compiler/optimiser/graph.h"

/* A place at which a value must be in a register. A state is content with any place. */
struct ir_use {
    uint32_t position;
    float frequency;
    struct ir_use *next;
};

/* Numbers the values from 0 and all nodes by position, and chooses each value's kind of register. Sets a value's `link`
 * to a phi that takes it. Returns the values by number. */
struct ir_node **lifetimes_find(struct ir_graph *graph);

static inline bool lifetimes_has(const uint64_t *set, const struct ir_node *value)
{
    return value->block && set[value->id / 64] >> value->id % 64 & 1;
}

/* Whether the input is a constant that the node's instruction holds. */
bool operand_is_immediate(const struct ir_node *node, uint32_t index);
bool operand_is_vector(const struct ir_node *node, uint32_t index);
