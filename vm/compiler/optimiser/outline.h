/* The basic blocks and loops of one method's instructions, as far as they have been seen to run. */
#pragma once

#include "vm/compiler/optimiser/graph.h"

struct outline_edge {
    struct outline_block *from, *to;
    float probability;
    struct outline_edge *next_out, *next_in;
};

struct outline_block {
    uint32_t first, last; /* instructions */
    uint32_t order;
    struct outline_edge *out, *in;
    struct outline_block *next; /* each comes after its forward predecessors */
    bool is_outer_loop;         /* it begins a loop around the start, and is left to other code */

    /* Of a loop's header. */
    bool *is_written; /* by register; NULL for any other block */
    float rounds;

    /* For the searches. */
    const struct outline_block *seen_for;
    float frequency;

    /* The parser's. */
    struct way_in *ways_in;
    struct ir_block *header;
};

struct outline {
    struct outline_block *first;
    struct outline_block **starting_at; /* by instruction */
    uint32_t size;                      /* in instructions */
    bool is_irreducible, needs_interpreter;
};

/* Optimised code exits before such an instruction. */
static inline bool outline_is_interpreted(const struct site *site)
{
    return op_properties[site->op].never_compiled || site->probed;
}

/* `start` is 0, or an instruction that begins a loop. It gives up once the size is above `most`. */
struct outline outline_make(struct ir_graph *graph, struct method *method, uint32_t start, uint32_t most);
