/* Decodes bytecode into nodes, and works out which nodes each subroutine reaches. */
#include "vm/interp/decode.h"

#include <string.h>

enum { NO_NODE = UINT32_MAX };

static void decode_local(struct node *node, const uint8_t *code, bool wide)
{
    node->operand = wide ? read_u2(code + 1) : code[1];
    if (node->opcode == BC_iinc)
        node->amount = wide ? (int16_t)read_u2(code + 3) : (int8_t)code[2];
}

static bool names_local(uint8_t opcode)
{
    return (opcode >= BC_iload && opcode <= BC_aload) || (opcode >= BC_istore && opcode <= BC_astore) ||
           opcode == BC_iinc || opcode == BC_ret;
}

static const uint8_t *switch_operands(const struct method_info *info, uint32_t offset)
{
    return info->code + ((offset + 4) & ~3U);
}

/* A branch's operand is left as a bytecode offset. */
static struct node decode_node(const struct method_info *info, uint32_t offset)
{
    const uint8_t *code = info->code + offset;
    bool wide = *code == BC_wide;
    code += wide;
    uint8_t opcode = *code;
    struct node node = {.offset = (uint16_t)offset, .opcode = opcode};
    if (names_local(opcode)) {
        decode_local(&node, code, wide);
    } else if (opcode >= BC_iload_0 && opcode <= BC_aload_3) {
        node.opcode = BC_iload + (opcode - BC_iload_0) / 4;
        node.operand = (opcode - BC_iload_0) % 4;
    } else if (opcode >= BC_istore_0 && opcode <= BC_astore_3) {
        node.opcode = BC_istore + (opcode - BC_istore_0) / 4;
        node.operand = (opcode - BC_istore_0) % 4;
    } else if (opcode >= BC_iconst_m1 && opcode <= BC_iconst_5) {
        node.opcode = BC_bipush;
        node.operand = opcode - BC_iconst_0;
    } else if (opcode == BC_bipush || opcode == BC_sipush) {
        node.opcode = BC_bipush;
        node.operand = opcode == BC_bipush ? (int8_t)code[1] : (int16_t)read_u2(code + 1);
    } else if (opcode == BC_goto_w || opcode == BC_jsr_w) {
        node.opcode = opcode == BC_goto_w ? BC_goto : BC_jsr;
        node.operand = (int32_t)(offset + read_u4(code + 1));
    } else if (node_is_branch(&node) || opcode == BC_jsr) {
        node.operand = (int32_t)offset + (int16_t)read_u2(code + 1);
    } else if (node_is_switch(&node)) {
        const uint8_t *table = switch_operands(info, offset);
        node.amount =
            (int32_t)(opcode == BC_lookupswitch ? read_u4(table + 4) : read_u4(table + 8) - read_u4(table + 4) + 1);
    } else if (bytecode_info[opcode].length == 2) {
        node.operand = code[1] + (opcode == BC_ldc ? info->ldc_base : 0);
    } else if (bytecode_info[opcode].length > 2) {
        node.operand = read_u2(code + 1);
        node.amount = opcode == BC_multianewarray ? code[3] : 0;
        if (opcode == BC_ldc_w || opcode == BC_ldc2_w)
            node.opcode = BC_ldc;
    }
    return node;
}

static uint32_t node_at(const struct decoded *decoded, uint32_t offset)
{
    return offset < decoded->info->code_length ? decoded->node_at[offset] : NO_NODE;
}

uint32_t decoded_case(const struct decoded *decoded, const struct node *node, int32_t index, int32_t *key)
{
    const uint8_t *table = switch_operands(decoded->info, node->offset), *distance = table;
    *key = 0;
    if (index < node->amount && node->opcode == BC_tableswitch) {
        *key = (int32_t)read_u4(table + 4) + index;
        distance = table + 12 + (size_t)index * 4;
    } else if (index < node->amount) {
        *key = (int32_t)read_u4(table + 8 + (size_t)index * 8);
        distance = table + 12 + (size_t)index * 8;
    }
    return node_at(decoded, node->offset + read_u4(distance));
}

static bool mark_label(struct decoded *decoded, uint32_t node)
{
    if (node >= decoded->count)
        return false;
    decoded->nodes[node].is_label = true;
    return true;
}

static bool mark_targets(struct decoded *decoded, uint32_t index)
{
    struct node *node = &decoded->nodes[index];
    if (node->opcode == BC_jsr)
        mark_label(decoded, index + 1);
    if (node_is_branch(node) || node->opcode == BC_jsr) {
        node->operand = (int32_t)node_at(decoded, (uint32_t)node->operand);
        return mark_label(decoded, (uint32_t)node->operand);
    }
    int32_t key;
    for (int32_t i = 0; node_is_switch(node) && i <= node->amount; i++)
        if (!mark_label(decoded, decoded_case(decoded, node, i, &key)))
            return false;
    return true;
}

struct reach {
    struct subroutine *subroutine;
    VECTOR(uint32_t) pending;
};

static void reach_node(struct reach *reach, uint32_t node)
{
    struct subroutine *subroutine = reach->subroutine;
    if (subroutine->reaches[node])
        return;
    subroutine->reaches[node] = true;
    subroutine->first = node < subroutine->first ? node : subroutine->first;
    subroutine->last = node > subroutine->last ? node : subroutine->last;
    vector_push(&reach->pending, node);
}

static void reach_successors(const struct decoded *decoded, struct reach *reach, uint32_t index)
{
    const struct node *node = &decoded->nodes[index];
    int32_t key;
    if ((node_falls_through(node) || node->opcode == BC_jsr) && index + 1 < decoded->count)
        reach_node(reach, index + 1);
    if (node_is_branch(node))
        reach_node(reach, (uint32_t)node->operand);
    for (int32_t i = 0; node_is_switch(node) && i <= node->amount; i++)
        reach_node(reach, decoded_case(decoded, node, i, &key));
    for (uint32_t i = 0; i < decoded->info->handler_count; i++)
        if (handler_covers(&decoded->info->handlers[i], node->offset))
            reach_node(reach, decoded->node_at[decoded->info->handlers[i].handler]);
}

static uint32_t add_subroutine(struct decoded *decoded, uint32_t entry)
{
    struct subroutine subroutine = {entry, entry, entry, meta_allocate(decoded->count)};
    struct reach reach = {.subroutine = &subroutine};
    reach_node(&reach, entry);
    while (reach.pending.count)
        reach_successors(decoded, &reach, reach.pending.items[--reach.pending.count]);
    meta_free(reach.pending.items);
    vector_push(&decoded->subroutines, subroutine);
    return decoded->subroutines.count - 1;
}

const char *decode(struct decoded *decoded, const struct method_info *info)
{
    *decoded = (struct decoded){.info = info};
    decoded->nodes = meta_allocate(info->code_length * sizeof *decoded->nodes);
    decoded->node_at = meta_allocate(info->code_length * sizeof *decoded->node_at);
    memset(decoded->node_at, 0xff, info->code_length * sizeof *decoded->node_at);
    bool has_subroutines = false;
    for (uint32_t offset = 0, length; offset < info->code_length; offset += length) {
        length = bytecode_length(info->code, info->code_length, offset);
        if (length == 0)
            return "Bad instruction";
        struct node node = decode_node(info, offset);
        if (names_local(node.opcode) && (uint32_t)node.operand + 2 > decoded->locals)
            decoded->locals = (uint32_t)node.operand + 2;
        has_subroutines |= node.opcode == BC_jsr;
        decoded->uses_monitors |= node.opcode == BC_monitorenter || node.opcode == BC_monitorexit;
        decoded->node_at[offset] = decoded->count;
        decoded->nodes[decoded->count++] = node;
    }
    if (!mark_label(decoded, 0))
        return "Empty code";
    for (uint32_t i = 0; i < decoded->count; i++)
        if (!mark_targets(decoded, i))
            return "Illegal target of jump or branch";
    for (uint32_t i = 0; i < info->handler_count; i++) {
        uint32_t start = node_at(decoded, info->handlers[i].start);
        if (start == NO_NODE || !mark_label(decoded, node_at(decoded, info->handlers[i].handler)))
            return "Illegal exception table range";
        decoded->nodes[start].starts_range = true;
    }
    vector_push(&decoded->contexts, (struct context){0});
    if (has_subroutines)
        add_subroutine(decoded, 0);
    return NULL;
}

void decoded_free(struct decoded *decoded)
{
    for (uint32_t i = 0; i < decoded->subroutines.count; i++)
        meta_free(decoded->subroutines.items[i].reaches);
    meta_free(decoded->subroutines.items);
    meta_free(decoded->contexts.items);
    meta_free(decoded->node_at);
    meta_free(decoded->nodes);
}

struct place decoded_place(const struct decoded *decoded, uint32_t context, uint32_t node)
{
    struct place place = {context, node};
    while (context != 0) {
        context = decoded->contexts.items[context].parent;
        if (decoded->subroutines.items[decoded->contexts.items[context].subroutine].reaches[node])
            place.context = context;
    }
    return place;
}

uint32_t decoded_call_context(struct decoded *decoded, struct place from)
{
    uint32_t entry = (uint32_t)decoded->nodes[from.node].operand;
    for (uint32_t i = 1; i < decoded->contexts.count; i++)
        if (decoded->contexts.items[i].parent == from.context && decoded->contexts.items[i].caller == from.node)
            return i;
    uint32_t subroutine = 1;
    while (subroutine < decoded->subroutines.count && decoded->subroutines.items[subroutine].entry != entry)
        subroutine++;
    if (subroutine == decoded->subroutines.count)
        add_subroutine(decoded, entry);
    vector_push(&decoded->contexts, (struct context){from.context, from.node, subroutine});
    return decoded->contexts.count - 1;
}

struct place decoded_enter(struct decoded *decoded, struct place from)
{
    return decoded_place(decoded, decoded_call_context(decoded, from), (uint32_t)decoded->nodes[from.node].operand);
}
