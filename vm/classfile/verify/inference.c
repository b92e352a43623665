/* Carries inferred states along the edges of a method, into handlers and out of subroutines, until none changes. */
#include "vm/classfile/verify/inference.h"

static struct flow_node *target_of(const struct inference *f, const struct flow_node *node, int32_t distance)
{
    return f->node_at[node->offset + (uint32_t)distance];
}

static bool check_not_last(struct inference *f, const struct flow_node *node)
{
    return node + 1 < f->nodes + f->node_count || inference_refuse(f, "Falling off the end of the code");
}

/* A subroutine could run a `new` again unnoticed, so objects that are not yet constructed do not pass jsr or ret. */
static void forget_unconstructed(struct inference *f, struct inferred_state *state)
{
    struct inferred_state forgetful = *state;
    forgetful.subroutine_count = 0;
    inference_replace(f, &forgetful, TYPE_NEW, TYPE_UNINITIALISED_THIS - 1, TYPE_TOP);
    state->locals = forgetful.locals;
    state->stack = forgetful.stack;
}

static bool flow_to_handler(struct inference *f, const struct handler_info *handler, struct inferred_state state)
{
    struct flow_node *node = f->node_at[handler->handler];
    struct stack_item caught = {
        handler->catch_type ? type_of_class_constant(f->v, handler->catch_type) : f->v->throwable, NULL};
    struct stack_item *lasting = node->reached ? &caught : verification_allocate(f->v, sizeof caught);
    *lasting = caught;
    state.stack = lasting;
    state.stack_slots = 1;
    return inference_merge(f, &state, node);
}

/* A constructor that throws may or may not have finished, so its handlers get the states before and after. */
static bool flow_to_handlers(struct inference *f, const struct flow_node *node, struct inferred_state before,
                             struct inferred_state after)
{
    uint8_t opcode = node->instruction.opcode;
    if (opcode == BC_jsr || opcode == BC_ret)
        forget_unconstructed(f, &before);
    bool constructs = opcode == BC_invokespecial &&
                      constant_member_name(f->v->file, (uint16_t)node->instruction.operand) == SYMBOL("<init>");
    if (before.flags & ~after.flags & MAY_BE_UNCONSTRUCTED)
        after.flags |= MAY_HAVE_FAILED;
    for (uint32_t i = f->method->handler_count; i-- > 0;) {
        const struct handler_info *handler = &f->method->handlers[i];
        if (node->offset >= handler->start && node->offset < handler->end)
            TRY(flow_to_handler(f, handler, before) && (!constructs || flow_to_handler(f, handler, after)));
    }
    return true;
}

/* The locals that the subroutine has not touched are again what they were at the jsr. */
static bool return_to(struct inference *f, struct flow_node *ret, struct inferred_state state, struct flow_node *jsr)
{
    TRY(check_not_last(f, jsr));
    if (jsr->returner && jsr->returner != ret)
        return inference_refuse(f, "Multiple returns to single jsr");
    jsr->returner = ret;
    if (!jsr->reached)
        return true;
    uint32_t entry = target_of(f, jsr, jsr->instruction.operand)->offset;
    do {
        if (state.subroutine_count == 0)
            return inference_refuse(f, "Illegal return from subroutine");
        f->v->effort_left--;
    } while (state.subroutines[--state.subroutine_count].entry != entry);

    const struct inferred_state *caller = &jsr->state;
    vtype *locals = inference_copy_locals(
        f, &state, caller->local_count > state.local_count ? caller->local_count : state.local_count);
    for (uint32_t i = 0; i < state.local_count; i++)
        if (!subroutine_touched(&state.subroutines[state.subroutine_count], i))
            locals[i] = i < caller->local_count ? caller->locals[i] : TYPE_TOP;
    return inference_merge(f, &state, jsr + 1);
}

static bool flow_out_of_subroutine(struct inference *f, struct flow_node *ret, const struct inferred_state *state)
{
    uint32_t entry = (uint32_t)(state->locals[ret->instruction.operand] - TYPE_RETURN_ADDRESS);
    TRY(verification_spend(f->v, f->node_count));
    for (uint32_t i = f->node_count; i-- > 0;) {
        struct flow_node *node = &f->nodes[i];
        if (node->instruction.opcode == BC_jsr && node->offset + (uint32_t)node->instruction.operand == entry)
            TRY(return_to(f, ret, *state, node));
    }
    return true;
}

static bool flow_to_cases(struct inference *f, const struct flow_node *node, const struct inferred_state *state)
{
    struct decoded_switch table = decode_switch(f->method->code, node->offset);
    for (uint32_t i = table.case_count; i-- > 0;)
        TRY(inference_merge(f, state, target_of(f, node, switch_distance(&table, i))));
    return inference_merge(f, state, target_of(f, node, switch_distance(&table, table.case_count)));
}

static bool visit(struct inference *f, struct flow_node *node)
{
    uint8_t opcode = node->instruction.opcode;
    struct inferred_state state = node->state;
    TRY(verification_spend(f->v, 1 + f->method->handler_count) && inference_step(f, node, &state));
    if (state.stack_slots > f->method->max_stack)
        return inference_refuse(f, "Stack size too large");
    TRY(!f->method->handler_count || flow_to_handlers(f, node, node->state, state));

    if (opcode == BC_jsr || opcode == BC_ret)
        forget_unconstructed(f, &state);
    if (opcode == BC_ret)
        return flow_out_of_subroutine(f, node, &state);
    if (opcode_switches(opcode))
        return flow_to_cases(f, node, &state);
    if (node->returner)
        node->returner->changed = true;
    TRY(!opcode_falls_through(opcode) || (check_not_last(f, node) && inference_merge(f, &state, node + 1)));
    return !(opcode_branches(opcode) || opcode == BC_jsr) ||
           inference_merge(f, &state, target_of(f, node, node->instruction.operand));
}

bool verify_by_inference(struct verification *v)
{
    struct inference f = {.v = v, .method = v->method, .mask_words = (v->method->max_locals + 63U) / 64};
    TRY(inference_prepare(&f));
    vtype *locals = verification_allocate(v, v->method->max_locals * sizeof *locals);
    struct inferred_state entry = {.locals = locals, .local_count = verification_entry_locals(v, locals, &f.result)};
    if (entry.local_count > 0 && locals[0] == TYPE_UNINITIALISED_THIS)
        entry.flags = MAY_BE_UNCONSTRUCTED;
    TRY(inference_merge(&f, &entry, f.nodes));
    for (bool busy = true; busy;) {
        busy = false;
        TRY(verification_spend(v, f.node_count));
        for (struct flow_node *node = f.nodes; node < f.nodes + f.node_count; node++) {
            if (node->changed) {
                node->changed = false;
                busy = true;
                TRY(visit(&f, node));
            }
        }
    }
    return v->outcome == VERIFY_PASSED;
}
