/* What the parts of the register allocator share.
 *
 * A *placement* says which value each location holds: the registers, the slots of the frames, and above those the slots
 * for a leaf's arguments and for spilling, which last until the next call. A value may be in several locations. Any
 * slot may hold anything between calls, since an exit says where all values are. */
#pragma once

#include "vm/compiler/optimiser/lifetimes.h"

/* RAX and the last vector register are the emitter's. */
#define SCRATCH_REGISTERS (1U << RCX | 1U << RDX)
#define VECTOR_REGISTERS (0x7fffU << FIRST_VECTOR)
enum { SPARE_VECTOR = FIRST_SLOT - 1 };

struct allocator {
    struct ir_graph *graph;
    struct ir_node **values; /* by number */
    uint32_t location_count, first_spill;
    struct ir_node *node;            /* before which moves are put */
    struct ir_node **held, **wanted; /* the second is room for a placement that is not kept */
    uint32_t pinned;                 /* a bit for each register that the node uses */
    const struct exit *last_exit;
};

static inline uint32_t registers_of_kind(bool is_vector)
{
    return is_vector ? VECTOR_REGISTERS : PLAIN_REGISTERS | SCRATCH_REGISTERS;
}

/* placement.c */
struct ir_node **placement_new(const struct allocator *allocator);
/* The first location from `first` on that holds the value, or NOWHERE. */
uint32_t placement_find(const struct allocator *allocator, struct ir_node *const *placement,
                        const struct ir_node *value, uint32_t first);
void placement_move(struct allocator *allocator, uint32_t to, uint32_t from, struct ir_node *value);
/* Brings a value to each location for which `wanted` has one, all at once. Leaves `held` as it was. */
void placement_conform(struct allocator *allocator, struct ir_node *const *wanted);
/* Adds what a real call must find in the frames. */
void placement_add_frames(struct allocator *allocator, struct ir_node **placement, struct ir_state *state);
/* Notes that the location is in use, or refuses the method if there is no such. */
uint32_t placement_claim(struct allocator *allocator, uint32_t location);
const struct exit *placement_describe_exit(struct allocator *allocator);

/* joins.c: each returns the placement at the start of a block, and puts the moves for it at the ends of the others. */
struct ir_node **joins_merge(struct allocator *allocator, const struct ir_block *block);
struct ir_node **joins_begin_loop(struct allocator *allocator, struct ir_loop *loop);
void joins_close_loop(struct allocator *allocator, const struct ir_block *latch);
