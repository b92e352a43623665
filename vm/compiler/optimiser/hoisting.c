/* Loop-invariant code motion, inner loops first.
 *
 * Only what runs in each whole round is moved. A check that fails in the preheader has failed too early, perhaps for a
 * loop that would not have run at all, which does no harm: the interpreter runs the loop, and the instruction is marked
 * so that its checks stay in place the next time. An object is not read ahead of a test of it that stays in the loop.
 * A loop with a real call is left alone, since no value would outlive the call. */
#include "vm/compiler/optimiser/passes.h"

#include "vm/compiler/profile.h"

static bool may_move(const struct ir_loop *loop, struct ir_node *node)
{
    unsigned traits = ir_traits(node);
    if (node->kind == IR_load ? loop->written >> node->alias & 1 : !(traits & (IR_PURE | IR_CHECK)))
        return false;
    bool divides = node->kind == IR_integer && (node->operation == ARITHMETIC_div || node->operation == ARITHMETIC_rem);
    if (divides && (node->inputs[1]->kind != IR_constant || !node->inputs[1]->number))
        return false;
    for (uint32_t i = 0; traits & IR_DEREFERENCES && i < node->input_count; i++)
        if (loop_has_tested(loop, node->inputs[i]))
            return false;
    return loop_has_invariant_inputs(loop, node) && !(node->marks && *node->marks & MARK_NOT_HOISTED);
}

static void hoist_from(const struct ir_loop *loop)
{
    for (struct ir_block *block = loop->header; block != loop->last->next; block = block->next) {
        if (!ir_loop_has(loop, block))
            continue;
        bool always_runs = loop_always_runs(loop, block);
        EACH_NODE (node, block) {
            if (always_runs && may_move(loop, node)) {
                ir_remove(node);
                loop_precede(loop, node);
            } else {
                loop_note_test(loop, node);
            }
        }
    }
}

void hoisting_run(struct ir_graph *graph)
{
    for (struct ir_block *block = graph->last; block; block = block->previous)
        if (ir_is_header(block) && !block->loop->has_calls)
            hoist_from(block->loop);
}
