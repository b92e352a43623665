/* Finds dead locals by searching forwards from where a frame is. It is rare, so nothing is kept. */
#include "vm/interp/liveness.h"

#include "vm/classes/loader.h"
#include "vm/compiler/compiler.h"
#include "vm/interp/flow.h"
#include "vm/interp/frame.h"
#include "vm/threads/stack.h"

static bool names_local(const struct node *node, enum bytecode opcode, uint32_t local)
{
    return node->opcode == opcode && (uint32_t)node->operand == local;
}

static bool is_read_later(const struct decoded *decoded, uint32_t from, uint32_t local)
{
    bool *seen = meta_allocate(decoded->count), is_read = false;
    VECTOR(uint32_t) work = {0};
    vector_push(&work, from);
    while (work.count && !is_read) {
        uint32_t index = work.items[--work.count];
        if (index >= decoded->count || seen[index])
            continue;
        seen[index] = true;
        const struct node *node = &decoded->nodes[index];
        is_read = names_local(node, BC_aload, local);
        for (uint32_t i = 0; i < decoded->info->handler_count; i++)
            if (handler_covers(&decoded->info->handlers[i], node->offset))
                vector_push(&work, decoded->node_at[decoded->info->handlers[i].handler]);
        if (node_is_branch(node))
            vector_push(&work, (uint32_t)node->operand);
        for (int32_t i = 0, key; node_is_switch(node) && i <= node->amount; i++)
            vector_push(&work, decoded_case(decoded, node, i, &key));
        if (node_falls_through(node) && !names_local(node, BC_astore, local))
            vector_push(&work, index + 1);
    }
    meta_free(work.items);
    meta_free(seen);
    return is_read;
}

/* Whether the node leaves nothing on the operand stack that was there before. */
static bool empties_stack(const struct flow *flow, const struct flow_state *state, const struct node *node)
{
    bool passes_operands_on = (node->opcode >= BC_dup && node->opcode <= BC_swap) || node->opcode == BC_checkcast;
    return !passes_operands_on && state->top - flow_effect(flow, node).pops == flow->stack_start;
}

/* Translated code leaves an operand in the local that it was loaded from, so a local also lives until the stack is next
 * empty. `is_in_call` says that the node at `at` has taken its operands. */
static void forget_in_frame(const struct flow *flow, union value *frame, uint32_t at, bool is_in_call)
{
    const struct decoded *decoded = flow->decoded;
    uint32_t start = at;
    while (start > 0 && !decoded->nodes[start].is_label)
        start--;
    const struct flow_state *first = flow_state_at(flow, (struct place){0, start});
    struct flow_state *state = flow_copy(flow, first ? first : flow->entry);
    uint32_t first_load = start;
    for (uint32_t index = start; index <= at; index++) {
        if ((index < at || is_in_call) && empties_stack(flow, state, &decoded->nodes[index]))
            first_load = index;
        if (index < at)
            flow_step(flow, state, &decoded->nodes[index]);
    }
    for (uint32_t local = 0; local < flow->stack_start; local++) {
        bool is_live = state->types[local] != SLOT_REFERENCE;
        for (uint32_t index = first_load; index < at; index++)
            is_live |= names_local(&decoded->nodes[index], BC_aload, local);
        if (!is_live && !is_read_later(decoded, at, local))
            frame[local] = NO_VALUE;
    }
    meta_free(state);
}

void liveness_forget_dead_locals(const struct thread *thread)
{
    compiler_leave_frames(thread);
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        const struct method *method = walk.method;
        /* Before its first bytecode a method may yet have to lock its receiver. */
        if (method->holder->loader == loader_boot() || method->access & ACC_NATIVE || walk.offset == 0)
            continue;
        struct decoded decoded;
        struct flow flow;
        if (!decode(&decoded, method->info) && !decoded.subroutines.count) {
            if (!flow_analyse(&flow, &decoded, method))
                forget_in_frame(&flow, walk.frame, decoded.node_at[walk.offset], walk.frame != walk.activation->frame);
            flow_free(&flow);
        }
        decoded_free(&decoded);
    }
}
