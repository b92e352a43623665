/* Allocates registers in one walk through the blocks. When none is free, the value that is needed latest gives up its
 * own (Belady's rule), and is stored only if it is nowhere else. */
#include "vm/compiler/optimiser/passes.h"

#include "vm/compiler/optimiser/placement.h"

#include <string.h>

enum { USES_TO_LOOK_AT = 12, NEVER = 1 << 28 };

/* Whether the value is read at the position or later. Its `stamp` is its last use in the present block. */
static bool is_live(const struct allocator *allocator, const struct ir_node *value, uint32_t position)
{
    return value && value->block &&
           (value->stamp >= position || lifetimes_has(allocator->node->block->live_out, value));
}

static bool is_in_loop_register(const struct ir_loop *loop, const struct ir_node *value)
{
    for (uint32_t reg = 0; loop && reg < FIRST_SLOT; reg++)
        if (loop->placement[reg] == value)
            return value->block != loop->header;
    return false;
}

/* Uses on much rarer ways do not count. */
static uint32_t distance_to_use(const struct allocator *allocator, struct ir_node *value, uint32_t position)
{
    const struct ir_block *block = allocator->node->block;
    if (!value || (value->block && !is_live(allocator, value, position)))
        return UINT32_MAX;
    while (value->uses && value->uses->position < allocator->node->position)
        value->uses = value->uses->next;
    const struct ir_use *use = value->uses;
    for (uint32_t i = 0;
         use && i < USES_TO_LOOK_AT && (use->position < position || use->frequency < block->frequency / 8); i++)
        use = use->next;
    uint32_t next = use ? use->position : NEVER;
    if (block->loop && next > block->loop->last->last->position && is_in_loop_register(block->loop, value))
        next = block->loop->last->last->position + 1;
    if (!value->block)
        return next == NEVER ? UINT32_MAX : 4 * (next - allocator->node->position);
    return next - allocator->node->position;
}

static bool is_elsewhere(const struct allocator *allocator, uint32_t reg)
{
    struct ir_node *value = allocator->held[reg];
    return placement_find(allocator, allocator->held, value, 0) != reg ||
           placement_find(allocator, allocator->held, value, reg + 1) != NOWHERE;
}

static void copy_to(struct allocator *allocator, uint32_t to, uint32_t from, struct ir_node *value)
{
    placement_move(allocator, to, from, value);
    allocator->held[to] = value;
}

static void spill(struct allocator *allocator, uint32_t reg)
{
    struct ir_node *value = allocator->held[reg];
    uint32_t position = allocator->node->position, location = FIRST_SLOT + (uint32_t)value->home;
    if (value->home == NOWHERE || is_live(allocator, allocator->held[location], position))
        for (location = allocator->first_spill;
             location < allocator->location_count && is_live(allocator, allocator->held[location], position);)
            location++;
    copy_to(allocator, placement_claim(allocator, location), reg, value);
}

static void give_up(struct allocator *allocator, uint32_t reg)
{
    if (is_live(allocator, allocator->held[reg], allocator->node->position) && !is_elsewhere(allocator, reg))
        spill(allocator, reg);
    allocator->held[reg] = NULL;
}

/* The one among `allowed` that is needed latest from `position` on. The scratch registers come last. */
static uint32_t choose_register(const struct allocator *allocator, uint32_t allowed, uint32_t position,
                                uint32_t *distance)
{
    uint32_t best = (uint32_t)__builtin_ctz(allowed);
    *distance = 0;
    for (uint64_t rest = (allowed & ~SCRATCH_REGISTERS) | (uint64_t)(allowed & SCRATCH_REGISTERS) << 32;
         rest && *distance != UINT32_MAX; rest &= rest - 1) {
        uint32_t reg = (uint32_t)__builtin_ctzl(rest) % 32;
        uint32_t own = distance_to_use(allocator, allocator->held[reg], position);
        if (own > *distance) {
            best = reg;
            *distance = own;
        }
    }
    return best;
}

static uint32_t take_register(struct allocator *allocator, bool is_vector)
{
    uint32_t distance, allowed = registers_of_kind(is_vector) & ~allocator->pinned;
    uint32_t reg = choose_register(allocator, allowed, allocator->node->position, &distance);
    give_up(allocator, reg);
    allocator->pinned |= 1U << reg;
    return reg;
}

static void vacate(struct allocator *allocator, uint32_t registers)
{
    uint32_t position = allocator->node->position;
    allocator->pinned |= registers;
    for (; registers; registers &= registers - 1) {
        uint32_t reg = (uint32_t)__builtin_ctz(registers), distance = 0, other = NOWHERE;
        if (reg < FIRST_VECTOR && is_live(allocator, allocator->held[reg], position))
            other = choose_register(allocator, PLAIN_REGISTERS, position, &distance);
        if (distance == UINT32_MAX)
            copy_to(allocator, other, reg, allocator->held[reg]);
        give_up(allocator, reg);
    }
}

static uint32_t register_with(const struct allocator *allocator, const struct ir_node *value, bool is_vector)
{
    for (uint32_t rest = registers_of_kind(is_vector); rest; rest &= rest - 1)
        if (allocator->held[__builtin_ctz(rest)] == value)
            return (uint32_t)__builtin_ctz(rest);
    return NOWHERE;
}

static void fetch_operands(struct allocator *allocator)
{
    struct ir_node *node = allocator->node;
    for (uint32_t i = 0; i < node->input_count; i++) {
        uint32_t reg = register_with(allocator, node->inputs[i], operand_is_vector(node, i));
        allocator->pinned |= reg == NOWHERE || operand_is_immediate(node, i) ? 0 : 1U << reg;
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        struct ir_node *input = node->inputs[i];
        bool is_vector = operand_is_vector(node, i);
        uint32_t reg = operand_is_immediate(node, i) ? NO_OPERAND : register_with(allocator, input, is_vector);
        if (reg == NOWHERE) {
            reg = take_register(allocator, is_vector);
            copy_to(allocator, reg, input->block ? placement_find(allocator, allocator->held, input, 0) : NOWHERE,
                    input);
        }
        node->operands[i] = (uint8_t)reg;
    }
}

static bool is_free_after(const struct allocator *allocator, uint32_t reg, uint32_t allowed)
{
    return reg < FIRST_SLOT && allowed >> reg & 1 &&
           distance_to_use(allocator, allocator->held[reg], allocator->node->position + 1) == UINT32_MAX;
}

/* It may be that of an operand, which the node reads first. */
static uint32_t take_result_register(struct allocator *allocator)
{
    const struct ir_node *node = allocator->node;
    uint32_t allowed = registers_of_kind(node->is_vector), distance;
    if (node->link && is_free_after(allocator, node->link->result, allowed))
        return node->link->result;
    for (uint32_t i = 0; i < node->input_count; i++) {
        uint32_t reg = node->operands[node->kind == IR_floating && float_has_right_first(node->operation) ? !i : i];
        if (is_free_after(allocator, reg, allowed & ~SCRATCH_REGISTERS))
            return reg;
    }
    uint32_t reg = choose_register(allocator, allowed, node->position + 1, &distance);
    if (distance != UINT32_MAX)
        give_up(allocator, reg);
    return reg;
}

static void pass_to_leaf(struct allocator *allocator, const struct ir_state *arguments)
{
    for (uint32_t i = 0; i < arguments->count; i++) {
        struct ir_node *value = arguments->slots[i];
        if (value)
            placement_move(allocator, FIRST_SLOT + allocator->graph->frame_slots + i,
                           value->block ? placement_find(allocator, allocator->held, value, 0) : NOWHERE, value);
    }
}

/* Afterwards the frames are all that is left. The callee may have changed its arguments. */
static void pass_to_callee(struct allocator *allocator, const struct ir_node *call)
{
    struct ir_node **wanted = placement_new(allocator), **arguments = wanted + FIRST_SLOT + call->number;
    placement_add_frames(allocator, wanted, call->state);
    memcpy(arguments, call->arguments->slots, call->arguments->count * sizeof *arguments);
    placement_conform(allocator, wanted);
    memset(arguments, 0, call->arguments->count * sizeof *arguments);
    allocator->held = wanted;
    allocator->pinned = 0;
}

static void allocate_node(struct allocator *allocator, struct ir_node *node)
{
    unsigned traits = ir_traits(node);
    allocator->node = node;
    allocator->pinned = 0;
    if (node->kind == IR_parameter) {
        allocator->held[FIRST_SLOT + node->home] = node;
        return;
    }
    if (node->kind == IR_leaf)
        pass_to_leaf(allocator, node->arguments);
    vacate(allocator, (traits & IR_SCRATCH ? SCRATCH_REGISTERS : 0) | (traits & IR_HELPED ? VECTOR_REGISTERS : 0));
    allocator->pinned &= ~VECTOR_REGISTERS;
    fetch_operands(allocator);
    if (node->kind == IR_call)
        pass_to_callee(allocator, node);
    if (node->value != NO_RESULT)
        node->result = (uint16_t)(traits & IR_SCRATCH ? take_register(allocator, node->is_vector)
                                                      : take_result_register(allocator));
    if (node->cause != EXIT_NEVER)
        node->exit = placement_describe_exit(allocator);
    if (traits & IR_HELPED)
        memset(allocator->held + FIRST_VECTOR, 0, REGISTER_COUNT * sizeof *allocator->held);
    if (node->value == NO_RESULT)
        return;
    allocator->held[node->result] = node;
    if (node->link && node->link->result == NOWHERE && node->link->position > node->position)
        node->link->result = node->result;
}

static void note_last_uses(const struct ir_block *block)
{
    EACH_NODE (node, block) {
        for (uint32_t i = 0; node->kind != IR_phi && i < node->input_count; i++)
            node->inputs[i]->stamp = node->position;
        EACH_SLOT (slot, node->state)
            (*slot)->stamp = node->position;
        EACH_SLOT (slot, node->arguments)
            (*slot)->stamp = node->position;
    }
}

static struct ir_node **placement_on_entry(struct allocator *allocator, struct ir_block *block)
{
    if (block->predecessor_count > 1 && !ir_is_header(block))
        return joins_merge(allocator, block);
    struct ir_node **placement = placement_new(allocator);
    if (block->predecessor_count)
        memcpy(placement,
               ir_is_header(block) ? joins_begin_loop(allocator, block->loop) : block->predecessors[0]->exit_facts,
               allocator->location_count * sizeof *placement);
    return placement;
}

void registers_allocate(struct ir_graph *graph)
{
    graph->extent = graph->frame_slots + LEAF_ARGUMENT_SLOTS;
    struct allocator allocator = {.graph = graph,
                                  .values = lifetimes_find(graph),
                                  .location_count = FIRST_SLOT + graph->extent + SPILL_SLOTS,
                                  .first_spill = FIRST_SLOT + graph->extent};
    allocator.wanted = placement_new(&allocator);
    for (struct ir_block *block = graph->first; block && !graph->refusal; block = block->next) {
        allocator.held = placement_on_entry(&allocator, block);
        note_last_uses(block);
        EACH_NODE (node, block)
            if (node->kind != IR_phi)
                allocate_node(&allocator, node);
        block->exit_facts = allocator.held;
        if (block->last->kind == IR_jump && block->successors[0]->id <= block->id)
            joins_close_loop(&allocator, block);
    }
}
