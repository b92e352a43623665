/* Finds what belongs to each loop, and recognises those that count. */
#include "vm/compiler/optimiser/passes.h"

enum { LARGEST_STRIDE = 1 << 16 };

static void number_dominator_tree(struct ir_graph *graph)
{
    for (struct ir_block *block = graph->last; block; block = block->previous) {
        block->dominated_count++;
        if (block->dominator)
            block->dominator->dominated_count += block->dominated_count;
    }
    EACH_BLOCK (block, graph) {
        if (block->dominator) {
            block->first_dominated = block->dominator->epoch;
            block->dominator->epoch += block->dominated_count;
        }
        block->epoch = block->first_dominated + 1;
    }
}

/* Walks back from the ends of the loop to its header. Inner loops have their blocks already. */
static void gather_blocks(struct ir_loop *loop, struct ir_block **work)
{
    uint32_t count = 0;
    loop->last = loop->header;
    for (struct ir_block *block = loop->header; block; block = count ? work[--count] : NULL)
        for (uint32_t i = block == loop->header; i < block->predecessor_count; i++) {
            struct ir_block *before = block->predecessors[i];
            struct ir_loop *outermost = before->loop;
            while (outermost && outermost->outer)
                outermost = outermost->outer;
            if (outermost == loop)
                continue;
            *(outermost ? &outermost->outer : &before->loop) = loop;
            struct ir_block *last = outermost ? outermost->last : before;
            loop->last = last->id > loop->last->id ? last : loop->last;
            work[count++] = outermost ? outermost->header : before;
        }
}

static void note_effects(const struct ir_block *block)
{
    uint64_t written = 0;
    uint32_t nodes = 0, calls = 0;
    EACH_NODE (node, block) {
        written |= ir_written(node);
        calls += node->kind == IR_call;
        nodes++;
    }
    for (struct ir_loop *loop = block->loop; loop; loop = loop->outer) {
        loop->written |= written;
        loop->node_count += nodes;
        loop->has_calls |= calls > 0;
        loop->call_frequency += (float)calls * block->frequency;
    }
}

void loops_find(struct ir_graph *graph)
{
    number_dominator_tree(graph);
    struct ir_block **work = IR_NEW(graph, struct ir_block *, graph->block_count);
    for (struct ir_block *block = graph->last; block; block = block->previous)
        if (ir_is_header(block) && block->predecessor_count == 1)
            block->loop = NULL;
    for (struct ir_block *block = graph->last; block; block = block->previous)
        if (ir_is_header(block))
            gather_blocks(block->loop, work);
    EACH_BLOCK (block, graph)
        if (block->loop)
            note_effects(block);
}

bool loop_always_runs(const struct ir_loop *loop, const struct ir_block *block)
{
    for (uint32_t i = 1; i < loop->header->predecessor_count; i++)
        if (!ir_dominates(block, loop->header->predecessors[i]))
            return false;
    return !block->is_ruled_out;
}

bool loop_has_invariant_inputs(const struct ir_loop *loop, const struct ir_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        if (!loop_is_invariant(loop, node->inputs[i]))
            return false;
    return true;
}

/* The object that a value tells about. */
static struct ir_node *subject_of(struct ir_node *value)
{
    while (value->kind == IR_class_of || value->kind == IR_metadata || value->kind == IR_is_instance ||
           value->kind == IR_look_up)
        value = value->inputs[0];
    return value;
}

void loop_note_test(const struct ir_loop *loop, const struct ir_node *node)
{
    bool is_about_element = node->kind == IR_check_bounds || node->kind == IR_check_store;
    if ((node->kind != IR_branch && !(ir_traits(node) & IR_CHECK)) ||
        (is_about_element && !loop_has_invariant_inputs(loop, node)))
        return;
    for (uint32_t i = 0; i < (is_about_element ? 1 : node->input_count); i++)
        if (subject_of(node->inputs[i])->value == REFERENCE)
            subject_of(node->inputs[i])->tested_in = loop;
}

bool loop_has_tested(const struct ir_loop *loop, struct ir_node *value)
{
    return subject_of(value)->tested_in == loop || subject_of(value)->may_die || ir_is_constant(subject_of(value), 0);
}

void loop_precede(const struct ir_loop *loop, struct ir_node *node)
{
    struct ir_node *jump = loop->header->predecessors[0]->last;
    ir_insert_before(jump, node);
    node->spent = jump->spent;
    if (node->cause != EXIT_NEVER) {
        node->state = loop->entry_state;
        node->cause = EXIT_HOISTED;
    }
}

struct ir_node *loop_compute_before(struct ir_graph *graph, const struct ir_loop *loop, const struct ir_node *model,
                                    struct ir_node *const *inputs)
{
    struct ir_node *node = ir_make(graph, model, inputs), *folded = folding_apply(graph, node, NULL);
    if (folded == node)
        loop_precede(loop, node);
    return folded;
}

struct ir_node *loop_widen_before(struct ir_graph *graph, const struct ir_loop *loop, struct ir_node *value)
{
    return loop_compute_before(graph, loop,
                               &(struct ir_node){.kind = IR_convert, .value = PRIMITIVE, .type = 'I', .operation = 'J'},
                               IR_INPUTS(value));
}

/* 0 unless every round adds the same constant to the phi. */
static int32_t stride_of(const struct ir_loop *loop, const struct ir_node *phi)
{
    if (phi->kind != IR_phi || phi->block != loop->header)
        return 0;
    const struct ir_node *next = phi->inputs[1];
    for (uint32_t i = 2; i < phi->input_count; i++)
        if (phi->inputs[i] != next)
            return 0;
    if (next->kind != IR_integer || next->type != 'I' || next->operation != ARITHMETIC_add || next->inputs[0] != phi ||
        next->inputs[1]->kind != IR_constant)
        return 0;
    int32_t stride = (int32_t)next->inputs[1]->number;
    return stride > -LARGEST_STRIDE && stride < LARGEST_STRIDE ? stride : 0;
}

static bool guards(const struct ir_loop *loop, struct ir_node *test, struct counted_loop *counted)
{
    *counted = (struct counted_loop){.guard = test, .relation = test->operation};
    if (test->kind == IR_branch) {
        struct ir_block **ways = test->block->successors;
        bool stays_if_false = ir_loop_has(loop, ways[1]);
        if (ir_loop_has(loop, ways[0]) == stays_if_false)
            return false;
        counted->body = ways[stays_if_false];
        counted->relation ^= stays_if_false;
    }
    bool is_mirrored = !stride_of(loop, test->inputs[0]);
    counted->index = test->inputs[is_mirrored];
    counted->limit = test->inputs[!is_mirrored];
    counted->relation = is_mirrored ? x86_mirrored(counted->relation) : counted->relation;
    counted->stride = stride_of(loop, counted->index);
    bool stays_below = counted->relation == IF_LESS || counted->relation == IF_NOT_GREATER;
    bool stays_above = counted->relation == IF_GREATER || counted->relation == IF_NOT_LESS;
    return loop_is_invariant(loop, counted->limit) &&
           (counted->stride > 0 ? stays_below : counted->stride && stays_above);
}

bool loop_is_counted(const struct ir_loop *loop, struct counted_loop *counted)
{
    EACH_NODE (node, loop->header)
        if ((node->kind == IR_branch || node->kind == IR_check) && node->type == 'I' && guards(loop, node, counted))
            return true;
    return false;
}

bool loop_follows_index(const struct ir_loop *loop, const struct counted_loop *counted, const struct ir_node *value,
                        struct ir_node **distance)
{
    *distance = NULL;
    for (uint32_t i = 0; i < 2 && value->kind == IR_integer && value->operation == ARITHMETIC_add; i++)
        if (value->inputs[i] == counted->index && loop_is_invariant(loop, value->inputs[!i]))
            *distance = value->inputs[!i];
    return *distance || value == counted->index;
}
