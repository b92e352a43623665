/* The analysis behind root maps. Verified code cannot fail it, except by its limits; it checks just enough that the
 * translation of other code stays within its frame.
 *
 * A work list holds the labels whose state has changed. Where paths disagree about a slot it becomes dead, and stays
 * so, which is why the analysis ends. A handler is given the locals at the start of its range and after each store. */
#include "vm/interp/flow.h"

#include "vm/classfile/descriptor.h"
#include "vm/interp/frame.h"

#include <string.h>

enum { MOST_CONTEXTS = 8192, MOST_STATE_BYTES = 128 << 20 };
/* So that no one method takes a large part of an arena: each context may repeat every node and every handler, and each
 * node may need a root map. */
enum { MOST_COPIES = 1 << 20, MOST_ROOT_BITS = 1 << 28 };

struct analysis {
    struct flow *flow;
    VECTOR(struct place) pending;
    const char *problem;
};

static char constant_type(const struct classfile *file, uint16_t index)
{
    switch (file->tags[index]) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        return 'I';
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        return 'J';
    case CONSTANT_DYNAMIC:
        return constant_member_descriptor(file, index)->text[0];
    default:
        return 'L';
    }
}

static struct stack_effect member_effect(const struct classfile *file, const struct node *node)
{
    const char *descriptor = constant_member_descriptor(file, (uint16_t)node->operand)->text;
    switch (node->opcode) {
    case BC_getstatic:
    case BC_getfield:
        return (struct stack_effect){node->opcode == BC_getfield, *descriptor};
    case BC_putstatic:
    case BC_putfield:
        return (struct stack_effect){(node->opcode == BC_putfield) + descriptor_slots(*descriptor), 'V'};
    default: {
        bool receiver = node->opcode != BC_invokestatic && node->opcode != BC_invokedynamic;
        return (struct stack_effect){receiver + descriptor_parameter_slots(descriptor),
                                     *descriptor_return_type(descriptor)};
    }
    }
}

struct stack_effect flow_effect(const struct flow *flow, const struct node *node)
{
    const struct bytecode_info *info = &bytecode_info[node->opcode];
    if (info->pops[0] != '?') {
        struct stack_effect effect = {0, info->pushes[0] == 'A' ? 'L' : info->pushes[0] ? info->pushes[0] : 'V'};
        for (const char *type = info->pops; *type; type++)
            effect.pops += descriptor_slots(*type);
        return effect;
    }
    switch (node->opcode) {
    case BC_ldc:
        return (struct stack_effect){0, constant_type(flow->file, (uint16_t)node->operand)};
    case BC_pop:
    case BC_pop2:
        return (struct stack_effect){1 + node->opcode - BC_pop, 'V'};
    case BC_multianewarray:
        return (struct stack_effect){(uint32_t)node->amount, 'L'};
    default:
        return member_effect(flow->file, node);
    }
}

struct shuffle flow_shuffle(enum bytecode opcode)
{
    if (opcode == BC_swap)
        opcode = BC_dup_x1; /* and then a pop */
    uint32_t copied = 1 + (opcode - BC_dup) / 3;
    return (struct shuffle){copied, copied + (opcode - BC_dup) % 3};
}

static bool step_shuffle(const struct flow *flow, struct flow_state *state, enum bytecode opcode)
{
    struct shuffle shuffle = flow_shuffle(opcode);
    uint32_t top = state->top + shuffle.copied - (opcode == BC_swap);
    if (state->top < flow->stack_start + shuffle.spanned || top >= flow->registers)
        return false;
    uint16_t *bottom = &state->types[state->top - shuffle.spanned];
    memmove(bottom + shuffle.copied, bottom, shuffle.spanned * sizeof *bottom);
    memcpy(bottom, bottom + shuffle.spanned, shuffle.copied * sizeof *bottom);
    state->top = top;
    return true;
}

static uint32_t put_types(uint16_t *types, char type)
{
    uint32_t slots = descriptor_slots(type);
    if (slots > 0)
        types[0] = descriptor_is_reference(type) ? SLOT_REFERENCE : SLOT_PRIMITIVE;
    if (slots > 1)
        types[1] = SLOT_DEAD;
    return slots;
}

void flow_apply(struct flow_state *state, const struct node *node, struct stack_effect effect)
{
    state->top -= effect.pops;
    if (node->opcode >= BC_istore && node->opcode <= BC_astore)
        memcpy(&state->types[node->operand], &state->types[state->top], effect.pops * sizeof *state->types);
    state->top += put_types(&state->types[state->top], effect.pushes);
}

bool flow_step(const struct flow *flow, struct flow_state *state, const struct node *node)
{
    if (node->opcode >= BC_dup && node->opcode <= BC_swap)
        return step_shuffle(flow, state, node->opcode);
    struct stack_effect effect = flow_effect(flow, node);
    if (state->top < flow->stack_start + effect.pops ||
        state->top - effect.pops + descriptor_slots(effect.pushes) >= flow->registers)
        return false;
    flow_apply(state, node, effect);
    return true;
}

static size_t state_bytes(const struct flow *flow)
{
    return sizeof(struct flow_state) + flow->registers * sizeof(uint16_t);
}

struct flow_state *flow_copy(const struct flow *flow, const struct flow_state *state)
{
    return meta_copy(state, state_bytes(flow));
}

const struct flow_state *flow_state_at(const struct flow *flow, struct place place)
{
    return place.context < flow->states.count ? flow->states.items[place.context][place.node] : NULL;
}

struct place flow_return_place(const struct flow *flow, const struct flow_state *state, const struct node *node)
{
    const struct context *context = &flow->decoded->contexts.items[state->types[node->operand] - SLOT_RETURN];
    return decoded_place(flow->decoded, context->parent, context->caller + 1);
}

static bool merge_types(uint16_t *into, const uint16_t *from, uint32_t count)
{
    bool changed = false;
    for (uint32_t i = 0; i < count; i++)
        if (into[i] != from[i] && into[i] != SLOT_DEAD) {
            into[i] = SLOT_DEAD;
            changed = true;
        }
    return changed;
}

static bool is_too_complex(const struct flow *flow)
{
    uint64_t contexts = flow->decoded->contexts.count, nodes = contexts * flow->decoded->count;
    return flow->state_bytes > MOST_STATE_BYTES || contexts > MOST_CONTEXTS ||
           nodes + contexts * flow->decoded->info->handler_count > MOST_COPIES ||
           nodes * flow->registers > MOST_ROOT_BITS;
}

static void merge(struct analysis *analysis, struct place place, const struct flow_state *state)
{
    struct flow *flow = analysis->flow;
    if (place.node >= flow->decoded->count) {
        analysis->problem = "Falling off the end of the code";
        return;
    }
    if (is_too_complex(flow)) {
        analysis->problem = "Method too complex to translate";
        return;
    }
    while (flow->states.count <= place.context) {
        vector_push(&flow->states, meta_allocate(flow->decoded->count * sizeof(void *)));
        flow->state_bytes += flow->decoded->count * sizeof(void *);
    }
    struct flow_state **known = &flow->states.items[place.context][place.node];
    if (!*known) {
        *known = flow_copy(flow, state);
        (*known)->pending = false;
        flow->state_bytes += state_bytes(flow);
    } else if ((*known)->top != state->top) {
        analysis->problem = "Inconsistent stack height";
        return;
    } else if (!merge_types((*known)->types, state->types, state->top)) {
        return;
    }
    if (!(*known)->pending)
        vector_push(&analysis->pending, place);
    (*known)->pending = true;
}

static void merge_node(struct analysis *analysis, uint32_t context, uint32_t node, const struct flow_state *state)
{
    merge(analysis, decoded_place(analysis->flow->decoded, context, node), state);
}

static void merge_handlers(struct analysis *analysis, struct place place, struct flow_state *state)
{
    const struct decoded *decoded = analysis->flow->decoded;
    uint32_t bottom = analysis->flow->stack_start, top = state->top;
    uint16_t hidden = state->types[bottom];
    state->types[bottom] = SLOT_REFERENCE;
    state->top = bottom + 1;
    for (uint32_t i = 0; i < decoded->info->handler_count; i++) {
        const struct handler_info *handler = &decoded->info->handlers[i];
        if (handler_covers(handler, decoded->nodes[place.node].offset))
            merge_node(analysis, place.context, decoded->node_at[handler->handler], state);
    }
    state->types[bottom] = hidden;
    state->top = top;
}

static void follow_subroutine_edge(struct analysis *analysis, struct place place, struct flow_state *state)
{
    struct decoded *decoded = analysis->flow->decoded;
    const struct node *node = &decoded->nodes[place.node];
    if (node->opcode == BC_ret) {
        if (state->types[node->operand] < SLOT_RETURN)
            analysis->problem = "Register does not contain return address";
        else
            merge(analysis, flow_return_place(analysis->flow, state, node), state);
    } else if (state->top + 1 >= analysis->flow->registers || place.node + 1 == decoded->count) {
        analysis->problem = "Bad jsr";
    } else {
        state->types[state->top++] = (uint16_t)(SLOT_RETURN + decoded_call_context(decoded, place));
        merge(analysis, decoded_enter(decoded, place), state);
    }
}

/* Walks from a label to the next one, or to the first node that does not fall through. */
static void follow(struct analysis *analysis, struct place place, struct flow_state *state)
{
    const struct decoded *decoded = analysis->flow->decoded;
    for (bool locals_changed = true; !analysis->problem; place.node++) {
        const struct node *node = &decoded->nodes[place.node];
        if (locals_changed || node->starts_range)
            merge_handlers(analysis, place, state);
        locals_changed = node->opcode >= BC_istore && node->opcode <= BC_astore;
        if (node->opcode == BC_jsr || node->opcode == BC_ret) {
            follow_subroutine_edge(analysis, place, state);
            return;
        }
        if (!flow_step(analysis->flow, state, node)) {
            analysis->problem = "Operand stack overflow or underflow";
            return;
        }
        int32_t key;
        if (node_is_branch(node))
            merge_node(analysis, place.context, (uint32_t)node->operand, state);
        for (int32_t i = 0; node_is_switch(node) && i <= node->amount; i++)
            merge_node(analysis, place.context, decoded_case(decoded, node, i, &key), state);
        if (!node_falls_through(node))
            return;
        if (place.node + 1 == decoded->count) {
            analysis->problem = "Falling off the end of the code";
        } else if (node[1].is_label) {
            merge_node(analysis, place.context, place.node + 1, state);
            return;
        }
    }
}

const char *flow_analyse(struct flow *flow, struct decoded *decoded, const struct method *method)
{
    /* The stack starts above the locals that are used, so a max_locals that is far too large does no harm. */
    uint32_t locals = decoded->locals > method->argument_slots ? decoded->locals : method->argument_slots;
    *flow = (struct flow){.decoded = decoded, .file = method->holder->file, .stack_start = locals};
    uint32_t stack = decoded->info->max_stack, deepest_possible = 2 * decoded->count + 1;
    flow->registers = locals + (stack < deepest_possible ? stack : deepest_possible) + 1;
    if (flow->registers + FRAME_HEADER_SLOTS > FRAME_MOST_SLOTS)
        return "Frame too large to translate";

    struct flow_state *state = meta_allocate(state_bytes(flow));
    uint16_t *types = state->types;
    if (!(method->access & ACC_STATIC))
        *types++ = SLOT_REFERENCE;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type))
        types += put_types(types, *type);
    state->top = locals;

    flow->entry = flow_copy(flow, state);

    struct analysis analysis = {.flow = flow};
    merge(&analysis, (struct place){0}, state);
    while (analysis.pending.count && !analysis.problem) {
        struct place place = analysis.pending.items[--analysis.pending.count];
        struct flow_state *known = flow->states.items[place.context][place.node];
        known->pending = false;
        follow(&analysis, place, memcpy(state, known, state_bytes(flow)));
    }
    meta_free(analysis.pending.items);
    meta_free(state);
    return analysis.problem;
}

void flow_free(struct flow *flow)
{
    for (uint32_t context = 0; context < flow->states.count; context++) {
        for (uint32_t node = 0; node < flow->decoded->count; node++)
            if (flow->states.items[context][node])
                meta_free(flow->states.items[context][node]);
        meta_free(flow->states.items[context]);
    }
    meta_free(flow->states.items);
    meta_free(flow->entry);
}
