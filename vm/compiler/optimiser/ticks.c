/* Keeps the clock with as few instructions as can be.
 *
 * The ticks that are left before the next stop are BUDGET plus an offset that is known at each node. A block takes the
 * offset of its commonest predecessor, so only the other ways in, and the way round a loop, change BUDGET. It is tested
 * on entry, at each loop's header and after each real call, against the longest way to the next test. So no stop falls
 * in optimised code. */
#include "vm/compiler/optimiser/passes.h"

static void measure_reach(struct ir_block *block)
{
    int32_t reach = 0;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const struct ir_block *next = block->successors[i];
        reach = !ir_is_header(next) && next->reach > reach ? next->reach : reach;
    }
    reach += block->ticks;
    for (struct ir_node *node = block->last; node; node = node->previous) {
        if (node->kind == IR_check_budget)
            node->number = reach > node->spent ? reach - node->spent : 0;
        if (node->kind == IR_check_budget || node->kind == IR_call)
            reach = node->spent;
    }
    block->reach = reach;
}

static int32_t offset_on_entry(const struct ir_block *block)
{
    const struct ir_block *commonest = block->predecessor_count ? block->predecessors[0] : NULL;
    for (uint32_t i = 1; i < block->predecessor_count && !ir_is_header(block); i++)
        commonest = block->predecessors[i]->frequency > commonest->frequency ? block->predecessors[i] : commonest;
    return commonest ? commonest->end_offset : 0;
}

/* A call, a return and a jump add their `offset` to BUDGET. */
void ticks_assign(struct ir_graph *graph)
{
    for (struct ir_block *block = graph->last; block; block = block->previous)
        measure_reach(block);
    EACH_BLOCK (block, graph) {
        int32_t offset = offset_on_entry(block);
        EACH_NODE (node, block) {
            node->offset = offset - node->spent;
            if (node->kind == IR_call)
                offset = node->spent;
        }
        block->end_offset = offset - block->ticks;
    }
    EACH_BLOCK (block, graph)
        if (block->last->kind == IR_jump)
            block->last->offset = block->end_offset - offset_on_entry(block->successors[0]);
}
