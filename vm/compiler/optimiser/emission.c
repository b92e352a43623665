/* Lays out the blocks, the commonest way straight on, and emits moves, calls and the ends of blocks. */
#include "vm/compiler/optimiser/emission.h"

#include "vm/compiler/optimiser/functions.h"
#include "vm/compiler/optimiser/passes.h"
#include "vm/compiler/profile.h"
#include "vm/compiler/space.h"
#include "vm/compiler/values.h"

enum { CASES_TO_TRY_IN_TURN = 3, LOOP_ALIGNMENT = 32 };

#define COLD 0.02F /* of the frequency of the loop's header, or of the entry */

struct block_reference {
    uint8_t *jump;
    const void **entry; /* of a table, if it is no jump */
    const struct ir_block *target;
    struct block_reference *next;
};

struct emission {
    struct ir_graph *graph;
    struct block_reference *references;
};

static struct place_operand place_of(uint32_t location)
{
    return location < FIRST_SLOT ? in_register(location % REGISTER_COUNT) : values_home(location - FIRST_SLOT);
}

static bool is_vector_register(uint32_t location)
{
    return location >= FIRST_VECTOR && location < FIRST_SLOT;
}

void emit_move(uint32_t to, uint32_t from)
{
    if (to == from)
        return;
    if (is_vector_register(to)) {
        x86(is_vector_register(from) ? X86_VECTOR_MOVE : X86_TO_VECTOR | X86_WIDE, to % REGISTER_COUNT, place_of(from));
    } else if (is_vector_register(from)) {
        x86(X86_FROM_VECTOR | X86_WIDE, from % REGISTER_COUNT, place_of(to));
    } else if (to < FIRST_SLOT) {
        x86(X86_LOAD | X86_WIDE, to, place_of(from));
    } else {
        if (from >= FIRST_SLOT)
            x86(X86_LOAD | X86_WIDE, RAX, place_of(from));
        x86(X86_STORE | X86_WIDE, from < FIRST_SLOT ? from : RAX, place_of(to));
    }
}

static void make_value(uint32_t to, const struct ir_node *value)
{
    enum reg reg = to < FIRST_VECTOR ? to : RAX;
    if (value->kind == IR_cell) {
        x86(X86_LOAD, reg, at_offset(NO_REGISTER, value->number));
    } else if (to >= FIRST_SLOT && value->number == (int32_t)value->number) {
        x86_store_constant(X86_WIDE, place_of(to), (int32_t)value->number);
        return;
    } else {
        x86_load_constant(reg, (uint64_t)value->number);
    }
    emit_move(to, reg);
}

void emit_fetch(enum reg to, const struct ir_node *node, uint32_t index)
{
    if (is_immediate(node, index))
        make_value(to, node->inputs[index]);
    else
        emit_move(to, node->operands[index]);
}

void emit_exit_if(const struct ir_node *node, enum condition condition)
{
    x86_jump(condition, exit_code((struct exit *)node->exit));
}

static void change_budget(int32_t ticks)
{
    if (ticks)
        x86(X86_LEA | X86_WIDE, BUDGET, at_offset(BUDGET, ticks));
}

static void emit_call(const struct ir_node *node)
{
    const struct method *callee = is_immediate(node, 0) ? wide_pointer((uint32_t)node->inputs[0]->number) : NULL;
    const struct version *version = callee ? profile_version(callee, 0) : NULL;
    struct place_operand frame = values_home((uint32_t)node->number);
    emit_fetch(RAX, node, 0);
    x86_store_constant(0, HEADER_FIELD(node->number, call), (int32_t)narrow_pointer(node->state->at));
    change_budget(node->offset);
    x86(X86_LEA | X86_WIDE, FRAME, frame);
    if (callee &&
        (version ? callee->compiled_entry == version->entry : callee->compiled_entry == stub_address(STUB_CALL_NATIVE)))
        x86_call(callee->compiled_entry);
    else
        x86_unary(X86_CALL, at_offset(RAX, offsetof(struct method, compiled_entry)));
    x86(X86_LEA | X86_WIDE, FRAME, at_offset(FRAME, -frame.displacement));
    if (node->value != NO_RESULT)
        emit_move(node->result, RAX);
}

static void emit_leaf(const struct ir_graph *graph, const struct ir_node *node)
{
    x86(X86_LEA | X86_WIDE, RAX, values_home(graph->frame_slots));
    crossing_emit_help(node->pointer);
    if (node->exit) {
        x86_with_constant(X86_CMP | X86_BYTES, in_register(RDX), false);
        emit_exit_if(node, IF_EQUAL);
    }
    if (node->value != NO_RESULT)
        emit_move(node->result, RAX);
}

static void emit_monitor(const struct ir_node *node)
{
    emit_fetch(RAX, node, 0);
    x86(X86_LEA | X86_WIDE, RDX, values_home(node->state->scope->base));
    x86_call(stub_address(node->operation));
    x86_with_constant(X86_CMP | X86_BYTES, in_register(RAX), false);
    emit_exit_if(node, IF_EQUAL);
}

static void emit_node(const struct ir_graph *graph, const struct ir_node *node)
{
    switch (node->kind) {
    case IR_parameter:
    case IR_phi:
        break;
    case IR_integer:
    case IR_floating:
    case IR_negate:
    case IR_convert:
    case IR_compare:
        emit_arithmetic(node);
        break;
    case IR_function:
    case IR_high_product:
        functions_emit(node);
        break;
    case IR_check:
        emit_comparison(node);
        emit_exit_if(node, node->operation ^ 1);
        break;
    case IR_check_budget:
        x86_with_constant(X86_CMP | X86_WIDE, in_register(BUDGET), (int32_t)node->number - node->offset);
        emit_exit_if(node, IF_NOT_GREATER);
        break;
    case IR_check_stack:
        x86(X86_LEA | X86_WIDE, RAX, values_home(graph->extent));
        x86(X86_CMP | X86_WIDE, RAX, STACK_LIMIT);
        emit_exit_if(node, IF_ABOVE);
        break;
    case IR_forced_exit:
        x86_with_constant(X86_SUB, at_address(&exit_countdown), 1);
        emit_exit_if(node, IF_NEGATIVE);
        break;
    case IR_call:
        emit_call(node);
        break;
    case IR_leaf:
        emit_leaf(graph, node);
        break;
    case IR_monitor:
        emit_monitor(node);
        break;
    case IR_vector_loop:
        emit_vector_loop(node, values_home(graph->frame_slots));
        break;
    case IR_vector_total:
        emit_move(node->result, FIRST_SLOT + graph->frame_slots);
        break;
    default:
        emit_object_operation(node);
    }
}

/* Past the blocks that would be nothing but a jump. */
static struct ir_block *destination(struct ir_block *block)
{
    for (;; block = block->successors[0]) {
        const struct ir_node *node = block->first;
        while (node->kind == IR_phi)
            node = node->next;
        if (node->kind != IR_jump || node->moves || node->offset)
            return block;
    }
}

static void refer(struct emission *emission, struct block_reference reference)
{
    reference.next = emission->references;
    emission->references = IR_NEW(emission->graph, struct block_reference, 1);
    *emission->references = reference;
}

static void jump_to(struct emission *emission, enum condition condition, struct ir_block *block)
{
    refer(emission, (struct block_reference){.jump = x86_jump(condition, NULL), .target = destination(block)});
}

/* Returns the block if it is to come next. */
static struct ir_block *go_on(struct emission *emission, struct ir_block *block, float frequency)
{
    struct ir_block *next = destination(block);
    if (!next->is_placed && (ir_is_header(next) || frequency >= next->frequency * 0.4F))
        return next;
    jump_to(emission, ALWAYS, next);
    return NULL;
}

static struct ir_block *emit_branch(struct emission *emission, const struct ir_node *node)
{
    struct ir_block **ways = node->block->successors;
    int outcome = folding_decide(node, NULL);
    if (outcome >= 0)
        return go_on(emission, ways[!outcome], node->block->frequency);
    bool stays_first = ways[0]->frequency > ways[1]->frequency;
    if (destination(ways[!stays_first])->is_placed)
        stays_first = !stays_first;
    emit_comparison(node);
    jump_to(emission, node->operation ^ stays_first, ways[stays_first]);
    return go_on(emission, ways[!stays_first], ways[!stays_first]->frequency);
}

static struct ir_block *way_of_case(const struct ir_node *node, uint32_t index)
{
    return node->block->successors[((const uint32_t *)node->version)[index]];
}

static void search_cases(struct emission *emission, const struct ir_node *node, uint32_t first, uint32_t end)
{
    const struct switch_table *table = node->pointer;
    while (first < end) {
        uint32_t tried = end - first > CASES_TO_TRY_IN_TURN ? (first + end) / 2 : first;
        x86_with_constant(X86_CMP, in_register(operand_of(node, 0)), table->cases[tried].key);
        jump_to(emission, IF_EQUAL, way_of_case(node, tried));
        if (tried > first) {
            uint8_t *is_greater = x86_jump(IF_GREATER, NULL);
            search_cases(emission, node, first, tried);
            x86_aim_here(is_greater);
        }
        first = tried + 1;
    }
    jump_to(emission, ALWAYS, way_of_case(node, table->count));
}

static void emit_switch(struct emission *emission, const struct ir_node *node)
{
    const struct switch_table *table = node->pointer;
    if (!node->operation || table->count <= CASES_TO_TRY_IN_TURN) {
        search_cases(emission, node, 0, table->count);
        return;
    }
    const void **entries = space_allocate(table->count * sizeof *entries);
    x86(X86_LEA, RAX, at_offset(operand_of(node, 0), (int32_t)(0U - (uint32_t)table->cases[0].key)));
    x86_with_constant(X86_CMP, in_register(RAX), (int32_t)table->count);
    jump_to(emission, IF_NOT_BELOW, way_of_case(node, table->count));
    x86_unary(X86_JUMP, at_index(NO_REGISTER, RAX, 3, narrow_pointer(entries)));
    for (uint32_t i = 0; i < table->count; i++)
        refer(emission, (struct block_reference){.entry = &entries[i], .target = destination(way_of_case(node, i))});
}

static struct ir_block *emit_end(struct emission *emission, const struct ir_node *node)
{
    switch (node->kind) {
    case IR_jump:
        change_budget(node->offset);
        return go_on(emission, node->block->successors[0], node->block->frequency);
    case IR_branch:
        return emit_branch(emission, node);
    case IR_switch:
        emit_switch(emission, node);
        return NULL;
    case IR_return:
        if (node->input_count)
            emit_fetch(RAX, node, 0);
        change_budget(node->offset);
        crossing_emit_return();
        return NULL;
    default:
        emit_exit_if(node, ALWAYS);
        return NULL;
    }
}

static void emit_trace(struct emission *emission, struct ir_block *block)
{
    while (block && !emission->graph->refusal) {
        if (ir_is_header(block) && block->frequency > block->predecessors[0]->frequency * 8)
            x86_align(LOOP_ALIGNMENT);
        block->is_placed = true;
        block->address = x86_cursor;
        EACH_NODE (node, block) {
            if (!space_has_room()) {
                emission->graph->refusal = "no room";
                return;
            }
            for (const struct ir_move *move = node->moves; move; move = move->next)
                if (move->from == NOWHERE)
                    make_value(move->to, move->value);
                else
                    emit_move(move->to, move->from);
            if (node != block->last)
                emit_node(emission->graph, node);
        }
        block = emit_end(emission, block->last);
    }
}

void emission_run(struct ir_graph *graph)
{
    struct emission emission = {graph, NULL};
    uint8_t *entry = x86_cursor;
    if (graph->version->start == 0)
        crossing_emit_arrival();
    for (int has_cold = 0; has_cold < 2; has_cold++)
        EACH_BLOCK (block, graph) {
            float usual = block->loop ? block->loop->header->frequency : 1;
            if (!block->is_placed && destination(block) == block && (has_cold || block->frequency >= usual * COLD))
                emit_trace(&emission, block);
        }
    if (graph->refusal)
        return;
    for (const struct block_reference *each = emission.references; each; each = each->next)
        if (each->jump)
            x86_aim(each->jump, each->target->address);
        else
            *each->entry = each->target->address;
    graph->version->entry = entry;
    graph->version->body = graph->first->address;
    graph->version->bytes = (uint32_t)(x86_cursor - entry);
}
