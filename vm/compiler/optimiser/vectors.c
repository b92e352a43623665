/* Finds the loops that can be vectorised: counted by ones, straight, without checks, over elements of one size, and
 * with nothing carried from round to round but the index and perhaps a total of integers. Floats are never added up in
 * another order. Whether two streams overlap is tested when the loop is reached. */
#include "vm/compiler/optimiser/vectors.h"

#include "vm/classes/layout.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/optimiser/passes.h"
#include "vm/tiers.h"

enum { MOST_INPUTS = 9, MOST_REGISTERS = 15, FIRST_PLAIN_INPUT = 2, NO_LANES = UINT8_MAX };

struct vectoriser {
    const struct ir_loop *loop;
    struct counted_loop counted;
    struct vector_plan plan;
    struct ir_node *total_phi;
    bool has_failed;
    /* A stream has an array and perhaps a distance. */
    struct ir_node *inputs[MOST_INPUTS + 1], *distances[MOST_INPUTS];
    const struct ir_node *in_register[MOST_REGISTERS];
    uint32_t input_count, register_count;
};

static uint8_t new_register(struct vectoriser *vectoriser, const struct ir_node *value)
{
    vectoriser->has_failed |= vectoriser->register_count == MOST_REGISTERS;
    if (vectoriser->has_failed)
        return 0;
    vectoriser->in_register[vectoriser->register_count] = value;
    return (uint8_t)vectoriser->register_count++;
}

static void add_step(struct vectoriser *vectoriser, struct vector_step step)
{
    vectoriser->has_failed |= vectoriser->plan.step_count == VECTOR_MOST_STEPS;
    if (!vectoriser->has_failed)
        vectoriser->plan.steps[vectoriser->plan.step_count++] = step;
}

static uint8_t input_for(struct vectoriser *vectoriser, struct ir_node *value, struct ir_node *distance)
{
    uint32_t i = FIRST_PLAIN_INPUT;
    while (i < vectoriser->input_count && (vectoriser->inputs[i] != value || vectoriser->distances[i] != distance))
        i++;
    vectoriser->has_failed |= i == MOST_INPUTS;
    if (i == vectoriser->input_count && !vectoriser->has_failed) {
        vectoriser->inputs[vectoriser->input_count] = value;
        vectoriser->distances[vectoriser->input_count++] = distance;
    }
    return (uint8_t)i;
}

/* A conversion that keeps all the bits of a lane needs no step. */
static uint8_t register_of(struct vectoriser *vectoriser, struct ir_node *value)
{
    while (value->kind == IR_convert && !loop_is_invariant(vectoriser->loop, value))
        value = value->inputs[0];
    for (uint32_t i = 0; i < vectoriser->register_count; i++)
        if (vectoriser->in_register[i] == value)
            return (uint8_t)i;
    vectoriser->has_failed |= !loop_is_invariant(vectoriser->loop, value);
    uint8_t reg = new_register(vectoriser, value);
    add_step(vectoriser,
             (struct vector_step){VECTOR_BROADCAST, .result = reg, .input = input_for(vectoriser, value, NULL)});
    return reg;
}

static void add_access(struct vectoriser *vectoriser, struct ir_node *node)
{
    bool stores = node->kind == IR_store;
    struct ir_node *distance = NULL;
    if (node->input_count != 2U + stores || node->type == 'L' ||
        layout_type_shift(node->type) != vectoriser->plan.shift ||
        !loop_is_invariant(vectoriser->loop, node->inputs[0]) ||
        !loop_follows_index(vectoriser->loop, &vectoriser->counted, node->inputs[1], &distance)) {
        vectoriser->has_failed = true;
        return;
    }
    uint8_t input = input_for(vectoriser, node->inputs[0], distance);
    vectoriser->plan.streams |= 1U << input;
    vectoriser->plan.stored_streams |= (uint32_t)stores << input;
    add_step(vectoriser, (struct vector_step){stores ? VECTOR_STORE : VECTOR_LOAD, .input = input,
                                              .result = stores ? register_of(vectoriser, node->inputs[2])
                                                               : new_register(vectoriser, node)});
}

static void add_computation(struct vectoriser *vectoriser, struct ir_node *node)
{
    struct vector_step step = {VECTOR_COMPUTE, .opcode = vector_opcode(node, vectoriser->plan.shift)};
    const struct ir_node *phi = vectoriser->total_phi;
    vectoriser->has_failed |= !step.opcode;
    if (phi && phi->inputs[1] == node) {
        step.result = step.left = vectoriser->plan.total;
        step.right = register_of(vectoriser, node->inputs[node->inputs[0] == phi]);
    } else if (node->kind == IR_integer && node->operation >= ARITHMETIC_shl && node->operation <= ARITHMETIC_ushr) {
        step.kind = VECTOR_SHIFT;
        step.left = register_of(vectoriser, node->inputs[0]);
        step.right = (uint8_t)node->inputs[1]->number;
        step.result = new_register(vectoriser, node);
    } else {
        bool is_swapped = node->kind == IR_floating && float_has_right_first(node->operation);
        step.left = register_of(vectoriser, node->inputs[is_swapped]);
        step.right = register_of(vectoriser, node->inputs[!is_swapped]);
        step.result = new_register(vectoriser, node);
    }
    add_step(vectoriser, step);
}

static void add_total(struct vectoriser *vectoriser, struct ir_node *phi)
{
    const struct ir_node *next = phi->inputs[1];
    if (vectoriser->total_phi || vectoriser->plan.shift < 2 || next->kind != IR_integer ||
        (next->inputs[0] != phi && next->inputs[1] != phi) ||
        (next->operation != ARITHMETIC_add && next->operation != ARITHMETIC_or && next->operation != ARITHMETIC_xor)) {
        vectoriser->has_failed = true;
        return;
    }
    vectoriser->total_phi = phi;
    vectoriser->plan.has_total = true;
    vectoriser->plan.total = new_register(vectoriser, NULL);
    vectoriser->plan.total_operation = next->operation;
}

static void add_node(struct vectoriser *vectoriser, struct ir_node *node)
{
    struct ir_node *distance;
    if (node == vectoriser->counted.guard || node->kind == IR_jump || node->kind == IR_check_budget ||
        loop_follows_index(vectoriser->loop, &vectoriser->counted, node, &distance))
        return;
    if (node->kind == IR_phi)
        add_total(vectoriser, node);
    else if (node->kind == IR_load || node->kind == IR_store)
        add_access(vectoriser, node);
    else if (node->kind == IR_integer || node->kind == IR_floating)
        add_computation(vectoriser, node);
    else
        vectoriser->has_failed |= node->kind != IR_convert || node->type != 'I' ||
                                  layout_type_shift((char)node->operation) > 1 ||
                                  layout_type_shift((char)node->operation) < vectoriser->plan.shift;
}

static const struct ir_block *next_in_loop(const struct vectoriser *vectoriser, const struct ir_block *block)
{
    const struct ir_block *next = block->last == vectoriser->counted.guard ? vectoriser->counted.body
                                  : block->last->kind == IR_jump           ? block->successors[0]
                                                                           : NULL;
    return next && next->predecessor_count == 1 ? next : NULL;
}

static bool make_plan(struct vectoriser *vectoriser)
{
    const struct ir_block *header = vectoriser->loop->header, *last = header;
    vectoriser->plan.shift = NO_LANES;
    for (const struct ir_block *block = header; block; block = next_in_loop(vectoriser, last = block))
        EACH_NODE (node, block)
            if (node->kind == IR_load || node->kind == IR_store)
                vectoriser->plan.shift = layout_type_shift(node->type);
    if (vectoriser->plan.shift == NO_LANES || header->predecessor_count != 2 || header->predecessors[1] != last)
        return false;
    for (const struct ir_block *block = header; block; block = next_in_loop(vectoriser, block)) {
        vectoriser->plan.round_ticks += block->ticks;
        EACH_NODE (node, block)
            add_node(vectoriser, node);
    }
    float rounds = header->frequency / header->predecessors[0]->frequency;
    return !vectoriser->has_failed && rounds >= 1.5F * (float)(VECTOR_BYTES >> vectoriser->plan.shift);
}

static struct ir_node *add_integer(struct ir_graph *graph, const struct ir_loop *loop, char type,
                                   enum op_arithmetic operation, struct ir_node *left, struct ir_node *right)
{
    return loop_compute_before(
        graph, loop, &(struct ir_node){.kind = IR_integer, .value = PRIMITIVE, .type = type, .operation = operation},
        IR_INPUTS(left, right));
}

static struct ir_node *address_of_stream(struct ir_graph *graph, const struct vectoriser *vectoriser, uint32_t input)
{
    const struct ir_loop *loop = vectoriser->loop;
    struct ir_node *address =
        add_integer(graph, loop, 'J', ARITHMETIC_shl, vectoriser->inputs[input], ir_constant(graph, 3));
    if (!vectoriser->distances[input])
        return address;
    struct ir_node *distance = loop_widen_before(graph, loop, vectoriser->distances[input]);
    return add_integer(
        graph, loop, 'J', ARITHMETIC_add, address,
        add_integer(graph, loop, 'J', ARITHMETIC_shl, distance, ir_constant(graph, vectoriser->plan.shift)));
}

static void put_before_loop(struct ir_graph *graph, struct vectoriser *vectoriser)
{
    const struct ir_loop *loop = vectoriser->loop;
    struct vector_plan *plan = IR_NEW(graph, struct vector_plan, 1);
    struct ir_node *index = vectoriser->counted.index, *phi = vectoriser->total_phi;
    *plan = vectoriser->plan;
    vectoriser->inputs[0] = index->inputs[0];
    vectoriser->inputs[1] = vectoriser->counted.limit;
    for (uint32_t i = FIRST_PLAIN_INPUT; i < vectoriser->input_count; i++)
        if (plan->streams >> i & 1)
            vectoriser->inputs[i] = address_of_stream(graph, vectoriser, i);
    index->inputs[0] =
        loop_compute_before(graph, loop, &(struct ir_node){.kind = IR_vector_loop, .value = PRIMITIVE, .pointer = plan},
                            vectoriser->inputs);
    if (phi)
        phi->inputs[0] = add_integer(
            graph, loop, phi->inputs[1]->type, plan->total_operation, phi->inputs[0],
            loop_compute_before(graph, loop, &(struct ir_node){.kind = IR_vector_total, .value = PRIMITIVE}, NULL));
    tier_statistics.vectorised++;
}

void vectors_run(struct ir_graph *graph)
{
    EACH_BLOCK (block, graph) {
        if (!compiler_settings.has_vectors || !ir_is_header(block) || block->loop->has_calls)
            continue;
        struct vectoriser vectoriser = {.loop = block->loop, .input_count = FIRST_PLAIN_INPUT};
        if (loop_is_counted(block->loop, &vectoriser.counted) && vectoriser.counted.stride == 1 &&
            make_plan(&vectoriser))
            put_before_loop(graph, &vectoriser);
    }
}
