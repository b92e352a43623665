/* Range-check elimination. Past its guard, a counted loop's index lies between its first value and the limit. So a
 * check of that index, plus something that does not change, can be made once for both ends, before the loop. The sums
 * are of 64 bits, and a further check keeps the index from wrapping round. */
#include "vm/compiler/optimiser/passes.h"

#include "vm/compiler/profile.h"

struct range_loop {
    struct ir_graph *graph;
    const struct ir_loop *loop;
    struct counted_loop counted;
    uint8_t *marks; /* of the check that is being replaced */
};

static struct ir_node *add(const struct range_loop *range, const struct ir_node *model, struct ir_node *const *inputs)
{
    return loop_compute_before(range->graph, range->loop, model, inputs);
}

static struct ir_node *widen(const struct range_loop *range, struct ir_node *value)
{
    return loop_widen_before(range->graph, range->loop, value);
}

static struct ir_node *plus(const struct range_loop *range, struct ir_node *left, struct ir_node *right)
{
    return add(range,
               &(struct ir_node){.kind = IR_integer, .value = PRIMITIVE, .type = 'J', .operation = ARITHMETIC_add},
               IR_INPUTS(left, right));
}

static void require(const struct range_loop *range, struct ir_node *left, enum condition condition,
                    struct ir_node *right)
{
    add(range,
        &(struct ir_node){
            .kind = IR_check, .type = 'J', .operation = condition, .cause = EXIT_HOISTED, .marks = range->marks},
        IR_INPUTS(left, right));
}

static void check_both_ends(const struct range_loop *range, struct ir_node *array, struct ir_node *distance)
{
    const struct counted_loop *counted = &range->counted;
    struct ir_graph *graph = range->graph;
    bool rises = counted->stride > 0, is_strict = counted->relation == IF_LESS || counted->relation == IF_GREATER;
    struct ir_node *first = widen(range, counted->index->inputs[0]);
    struct ir_node *last = plus(range, widen(range, counted->limit),
                                ir_constant(graph, !is_strict ? 0
                                                   : rises    ? -1UL
                                                              : 1));
    if (!is_strict || (counted->stride != 1 && counted->stride != -1))
        require(range, last, rises ? IF_NOT_GREATER : IF_NOT_LESS,
                ir_constant(graph, (uint64_t)((int64_t)(rises ? INT32_MAX : INT32_MIN) - counted->stride)));
    distance = distance ? widen(range, distance) : ir_constant(graph, 0);
    struct ir_node *length = add(range, &(struct ir_node){.kind = IR_length, .value = PRIMITIVE}, IR_INPUTS(array));
    require(range, plus(range, rises ? first : last, distance), IF_NOT_LESS, ir_constant(graph, 0));
    require(range, plus(range, rises ? last : first, distance), IF_LESS, length);
}

static void remove_checks(struct range_loop *range)
{
    const struct ir_loop *loop = range->loop;
    bool is_guarded = false;
    for (struct ir_block *block = loop->header; block != loop->last->next; block = block->next) {
        if (!ir_loop_has(loop, block))
            continue;
        bool always_runs = loop_always_runs(loop, block);
        EACH_NODE (node, block) {
            is_guarded |= node == range->counted.guard;
            loop_note_test(loop, node);
            if (!is_guarded || !always_runs || node->kind != IR_check_bounds || *node->marks & MARK_NOT_HOISTED)
                continue;
            struct ir_node *distance;
            if (!loop_follows_index(loop, &range->counted, node->inputs[1], &distance) ||
                !loop_is_invariant(loop, node->inputs[0]) || loop_has_tested(loop, node->inputs[0]))
                continue;
            range->marks = node->marks;
            check_both_ends(range, node->inputs[0], distance);
            ir_remove(node);
        }
    }
}

void ranges_run(struct ir_graph *graph)
{
    EACH_BLOCK (block, graph) {
        struct range_loop range = {.graph = graph, .loop = block->loop};
        if (ir_is_header(block) && !block->loop->has_calls &&
            block->frequency >= block->predecessors[0]->frequency * 3 && loop_is_counted(block->loop, &range.counted))
            remove_checks(&range);
    }
}
