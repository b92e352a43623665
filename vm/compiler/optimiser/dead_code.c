/* Removes the values that nothing with an effect needs, be it as an input or in its state. */
#include "vm/compiler/optimiser/passes.h"

static void need(struct ir_node **work, struct ir_node *node)
{
    if (node->is_needed)
        return;
    node->is_needed = true;
    node->link = *work;
    *work = node;
}

static bool has_effect(const struct ir_node *node)
{
    return !(ir_traits(node) & IR_PURE) && node->kind != IR_load && node->kind != IR_unsafe_load &&
           node->kind != IR_phi && node->kind != IR_parameter;
}

void dead_code_remove(struct ir_graph *graph)
{
    struct ir_node *work = NULL;
    EACH_BLOCK (block, graph)
        EACH_NODE (node, block)
            if (has_effect(node))
                need(&work, node);
    while (work) {
        struct ir_node *node = work;
        work = node->link;
        for (uint32_t i = 0; i < node->input_count; i++)
            need(&work, node->inputs[i]);
        EACH_SLOT (slot, node->state)
            need(&work, *slot);
        EACH_SLOT (slot, node->arguments)
            need(&work, *slot);
    }
    EACH_BLOCK (block, graph)
        EACH_NODE (node, block)
            if (!node->is_needed)
                ir_remove(node);
}
