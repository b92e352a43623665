/* Each use makes its value live on every path back to the definition. */
#include "vm/compiler/optimiser/lifetimes.h"

bool operand_is_immediate(const struct ir_node *node, uint32_t index)
{
    const struct ir_node *input = node->inputs[index];
    if (input->kind != IR_constant || ir_is_floating_type(node->type) ||
        (node->type == 'J' && input->number != (int32_t)input->number))
        return false;
    switch (node->kind) {
    case IR_integer:
        return index == 1 &&
               ((node->operation != ARITHMETIC_div && node->operation != ARITHMETIC_rem) || (int32_t)input->number > 1);
    case IR_check:
    case IR_branch:
    case IR_check_bounds:
    case IR_look_up:
        return index == 1;
    case IR_store:
        return index + 1U == node->input_count && node->type != 'L';
    case IR_allocate:
        return (uint64_t)input->number <= UINT16_MAX;
    case IR_call:
    case IR_monitor:
    case IR_return:
        return true;
    default:
        return false;
    }
}

static bool computes_with_floats(const struct ir_node *node)
{
    return ir_is_floating_type(node->type);
}

bool operand_is_vector(const struct ir_node *node, uint32_t index)
{
    bool takes_either = node->kind == IR_return || (node->kind == IR_store && index + 1U == node->input_count &&
                                                    (node->type == 'I' || node->type == 'J'));
    return takes_either ? node->inputs[index]->is_vector : computes_with_floats(node);
}

static bool suits_either_register(const struct ir_node *value)
{
    bool is_load =
        (value->kind == IR_load || value->kind == IR_unsafe_load) && (value->type == 'I' || value->type == 'J');
    return value->value == PRIMITIVE && (is_load || value->kind == IR_phi || value->kind == IR_parameter ||
                                         value->kind == IR_call || value->kind == IR_leaf);
}

/* Memory and frames hold just bits, so it is the uses of such a value that tell whether it is a float. */
static void choose_register_kind(struct ir_node *node)
{
    if (node->kind == IR_convert)
        node->is_vector = ir_is_floating_type((char)node->operation);
    else if (node->kind == IR_floating || node->kind == IR_function || node->kind == IR_negate)
        node->is_vector = computes_with_floats(node);
    for (uint32_t i = 0; i < node->input_count; i++) {
        struct ir_node *input = node->inputs[i];
        if (node->kind == IR_phi)
            node->is_vector |= input->is_vector && node->value == PRIMITIVE;
        if (suits_either_register(input))
            input->is_vector |= node->kind == IR_phi ? node->is_vector : computes_with_floats(node);
    }
}

static bool add_to(uint64_t *set, const struct ir_node *value)
{
    bool is_new = !lifetimes_has(set, value);
    set[value->id / 64] |= 1UL << value->id % 64;
    return is_new;
}

static void make_live_in(struct ir_block **work, struct ir_block *block, const struct ir_node *value)
{
    if (!value->block || value->block == block || !add_to(block->live_in, value))
        return;
    for (uint32_t count = 0; block; block = count ? work[--count] : NULL)
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            struct ir_block *before = block->predecessors[i];
            add_to(before->live_out, value);
            if (before != value->block && add_to(before->live_in, value))
                work[count++] = before;
        }
}

static void add_use(struct ir_graph *graph, struct ir_node *value, const struct ir_node *user)
{
    struct ir_use *use = IR_NEW(graph, struct ir_use, 1);
    *use = (struct ir_use){user->position, user->block->frequency, value->uses};
    value->uses = use;
}

static void note_phi_inputs(struct ir_graph *graph, struct ir_block **work, struct ir_block *block)
{
    const struct ir_block *next = block->successors[0];
    uint32_t way = 0;
    while (next->predecessors[way] != block)
        way++;
    for (struct ir_node *phi = next->first; phi->kind == IR_phi; phi = phi->next) {
        struct ir_node *input = phi->inputs[way];
        if (!input->block)
            continue;
        add_to(block->live_out, input);
        make_live_in(work, block, input);
        add_use(graph, input, block->last);
        input->link = input->link ? input->link : phi;
    }
}

static void note_uses(struct ir_graph *graph, struct ir_block **work, struct ir_block *block)
{
    if (block->last->kind == IR_jump)
        note_phi_inputs(graph, work, block);
    const struct ir_state *last = NULL;
    for (struct ir_node *node = block->last; node && node->kind != IR_phi; node = node->previous) {
        for (uint32_t i = 0; i < node->input_count; i++) {
            make_live_in(work, block, node->inputs[i]);
            if (!operand_is_immediate(node, i))
                add_use(graph, node->inputs[i], node);
        }
        EACH_SLOT (slot, node->arguments)
            make_live_in(work, block, *slot);
        EACH_SLOT (slot, node->state == last ? NULL : node->state)
            make_live_in(work, block, *slot);
        last = node->state ? node->state : last;
    }
}

struct ir_node **lifetimes_find(struct ir_graph *graph)
{
    struct ir_node **values = IR_NEW(graph, struct ir_node *, graph->node_count);
    uint32_t position = 0, count = 0;
    EACH_BLOCK (block, graph)
        EACH_NODE (node, block) {
            node->position = ++position;
            node->stamp = 0;
            node->link = NULL;
            choose_register_kind(node);
            if (node->value != NO_RESULT)
                values[node->id = count++] = node;
        }
    graph->live_words = count / 64 + 1;
    for (struct ir_block *block = graph->last; block; block = block->previous) {
        for (struct ir_node *phi = block->first; phi->kind == IR_phi; phi = phi->next)
            choose_register_kind(phi);
        block->live_in = IR_NEW(graph, uint64_t, graph->live_words);
        block->live_out = IR_NEW(graph, uint64_t, graph->live_words);
    }
    struct ir_block **work = IR_NEW(graph, struct ir_block *, graph->block_count);
    for (struct ir_block *block = graph->last; block; block = block->previous)
        note_uses(graph, work, block);
    return values;
}
