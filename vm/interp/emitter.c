/* The operand stack at translation time, sites with their root maps, and the final placing of the code. */
#include "vm/interp/emitter.h"

#include "vm/interp/frame.h"
#include "vm/interp/frame_shape.h"
#include "vm/interp/install.h"

#include <string.h>

enum { NO_INSTRUCTION = UINT32_MAX };

void *emitter_own(struct emitter *emitter, void *block)
{
    vector_push(&emitter->parts, block);
    return block;
}

void emitter_begin(struct emitter *emitter, struct method *method, struct flow *flow)
{
    const struct decoded *decoded = flow->decoded;
    uint32_t contexts = decoded->contexts.count;
    *emitter = (struct emitter){.method = method, .flow = flow, .result_of = NO_INSTRUCTION, .uncovered = UINT16_MAX};
    emitter->operands = meta_allocate(flow->registers * sizeof *emitter->operands);
    emitter->context_rest = meta_allocate(contexts * sizeof *emitter->context_rest);
    emitter->labels = meta_allocate(contexts * sizeof *emitter->labels);
    /* The contexts lie one after another, each as long as the span of its subroutine. */
    int32_t after = 0;
    for (uint32_t context = contexts; context-- > 0;) {
        uint32_t first = 0, last = decoded->count - 1;
        if (context > 0) {
            const struct subroutine *subroutine =
                &decoded->subroutines.items[decoded->contexts.items[context].subroutine];
            first = subroutine->first;
            last = subroutine->last;
        }
        emitter->context_rest[context] = after + (int32_t)last + 1;
        after += (int32_t)(last + 1 - first);
        emitter->labels[context] = meta_allocate(decoded->count * sizeof(uint32_t));
    }
}

int32_t emitter_rest(const struct emitter *emitter, struct place place)
{
    return emitter->context_rest[place.context] - (int32_t)place.node;
}

uint16_t emitter_frame_slots(const struct emitter *emitter)
{
    /* Two more than the class file says: the spare register, and the upper half of a local that may be a long. */
    const struct method_info *info = emitter->method->info;
    uint32_t slots = info->max_locals + info->max_stack + 2;
    slots = (slots > emitter->flow->registers ? slots : emitter->flow->registers) + FRAME_HEADER_SLOTS;
    return (uint16_t)(slots < FRAME_MOST_SLOTS ? slots : FRAME_MOST_SLOTS);
}

void emitter_start_prologue(struct emitter *emitter)
{
    emitter->state = flow_copy(emitter->flow, emitter->flow->entry);
}

void emitter_start_label(struct emitter *emitter, struct place place)
{
    meta_free(emitter->state);
    emitter->state = flow_copy(emitter->flow, flow_state_at(emitter->flow, place));
    emitter->labels[place.context][place.node] = emitter->code.count;
    emitter->result_of = NO_INSTRUCTION;
    emitter->uncovered = emitter->flow->decoded->nodes[place.node].offset;
    for (uint32_t i = emitter->flow->stack_start; i < emitter->state->top; i++)
        emitter->operands[i] = (struct operand){.source = (uint16_t)i};
}

static bool in_own_register(const struct emitter *emitter, uint32_t position)
{
    return !emitter->operands[position].is_constant && emitter->operands[position].source == position;
}

static void mark_roots(const struct emitter *emitter, uint32_t *words)
{
    for (uint32_t i = 0; i < emitter->state->top; i++)
        if (emitter->state->types[i] == SLOT_REFERENCE &&
            (i < emitter->flow->stack_start || in_own_register(emitter, i)))
            words[i / 32] |= 1U << i % 32;
}

static uint32_t root_map(struct emitter *emitter)
{
    uint32_t inline_roots = 0;
    if (emitter->flow->registers <= SITE_INLINE_ROOTS) {
        mark_roots(emitter, &inline_roots);
        return inline_roots;
    }
    size_t bytes = align_up(emitter->flow->registers, 32) / 8;
    uint32_t *words = meta_allocate(bytes);
    mark_roots(emitter, words);
    if (emitter->last_roots && memcmp(wide_pointer(emitter->last_roots), words, bytes) == 0)
        meta_free(words);
    else
        emitter->last_roots = narrow_pointer(emitter_own(emitter, words));
    return emitter->last_roots;
}

static uint16_t primitive_map(const struct emitter *emitter)
{
    uint32_t map = 0;
    for (uint32_t i = 0; i < emitter->flow->stack_start && i < SITE_PRIMITIVES; i++)
        map |= (uint32_t)(emitter->state->types[i] == SLOT_PRIMITIVE) << i;
    return (uint16_t)map;
}

static uint16_t live_registers(const struct emitter *emitter)
{
    uint32_t end = emitter->state->top;
    while (end > emitter->flow->stack_start && !in_own_register(emitter, end - 1))
        end--;
    return (uint16_t)end;
}

static void note_shape(const struct emitter *emitter, struct frame_shape *shape)
{
    shape->count = emitter->state->top;
    shape->slots = meta_allocate(shape->count * sizeof *shape->slots);
    for (uint32_t i = 0; i < shape->count; i++)
        shape->slots[i] = (struct slot_shape){emitter->state->types[i], i < emitter->flow->stack_start
                                                                            ? (struct operand){.source = (uint16_t)i}
                                                                            : emitter->operands[i]};
}

struct instruction *emit(struct emitter *emitter, enum op op, enum site_kind kind, struct instruction operands)
{
    if (emitter->shape && emitter->shape->instruction == emitter->code.count)
        note_shape(emitter, emitter->shape);
    struct site site = {.rest = (uint32_t)emitter_rest(emitter, emitter->place),
                        .stop_point = kind == SITE_STOP,
                        .op = (uint16_t)op,
                        .offset = emitter->flow->decoded->nodes[emitter->place.node].offset,
                        .context = (uint16_t)emitter->place.context,
                        .kept = (uint16_t)emitter->state->top,
                        .live = live_registers(emitter),
                        .first = emitter->uncovered};
    emitter->uncovered = (uint16_t)(site.offset + 1);
    if (kind != SITE_PLAIN || site.first <= site.offset)
        site.roots = root_map(emitter);
    if (kind == SITE_STOP)
        site.primitives = primitive_map(emitter);
    vector_push(&emitter->sites, site);
    vector_push(&emitter->code, operands);
    emitter->result_of = NO_INSTRUCTION;
    return &emitter->code.items[emitter->code.count - 1];
}

struct instruction *emit_result(struct emitter *emitter, enum op op, enum site_kind kind, uint32_t result,
                                struct instruction operands)
{
    operands.a = (uint16_t)result;
    struct instruction *instruction = emit(emitter, op, kind, operands);
    emitter->operands[result] = (struct operand){.source = (uint16_t)result};
    emitter->result_of = emitter->code.count - 1;
    emitter->result_of_call = false;
    return instruction;
}

void emit_branch(struct emitter *emitter, enum op op, struct instruction operands, struct place target, int32_t ticks)
{
    operands.y = emitter_rest(emitter, emitter->place) - ticks - emitter_rest(emitter, target);
    emit(emitter, op, SITE_STOP, operands);
    vector_push(&emitter->fixups, (struct fixup){.instruction = emitter->code.count - 1, .target = target});
}

static void emit_copy(struct emitter *emitter, uint32_t to, struct operand from)
{
    if (from.is_constant)
        emit(emitter, OP_constant, SITE_PLAIN, (struct instruction){.a = (uint16_t)to, .wide = from.bits});
    else if (from.source != to)
        emit(emitter, OP_move, SITE_PLAIN, (struct instruction){.a = (uint16_t)to, .b = from.source});
}

void emitter_settle(struct emitter *emitter, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (emitter->state->types[i] != SLOT_DEAD)
            emit_copy(emitter, i, emitter->operands[i]);
        emitter->operands[i] = (struct operand){.source = (uint16_t)i};
    }
}

uint16_t emitter_register(struct emitter *emitter, uint32_t position)
{
    if (emitter->operands[position].is_constant)
        emitter_settle(emitter, position, position + 1);
    return emitter->operands[position].source;
}

void emitter_release_local(struct emitter *emitter, uint32_t local, uint32_t end)
{
    for (uint32_t i = emitter->flow->stack_start; i < end; i++)
        if (!emitter->operands[i].is_constant && emitter->operands[i].source == local)
            emitter_settle(emitter, i, i + 1);
}

void emitter_store(struct emitter *emitter, uint32_t local, uint32_t slots)
{
    uint32_t position = emitter->state->top - slots;
    emitter->stores_local_zero |= local == 0;
    for (uint32_t i = 0; i < slots; i++)
        emitter_release_local(emitter, local + i, position);
    if (emitter->result_of != NO_INSTRUCTION && in_own_register(emitter, position)) {
        struct instruction *producer = &emitter->code.items[emitter->result_of];
        uint16_t *result = emitter->result_of_call ? &((struct call *)producer)->result : &producer->a;
        if (*result == position) {
            *result = (uint16_t)local;
            emitter->result_of = NO_INSTRUCTION;
            return;
        }
    }
    emit_copy(emitter, local, emitter->operands[position]);
}

/* An operand that lives below `bottom`, or nowhere, just changes its position. */
static void place_operand(struct emitter *emitter, uint32_t to, struct operand operand, uint32_t bottom)
{
    if (!operand.is_constant && operand.source >= bottom) {
        emit_copy(emitter, to, operand);
        operand.source = (uint16_t)to;
    }
    emitter->operands[to] = operand;
}

void emitter_shuffle(struct emitter *emitter, struct shuffle shuffle)
{
    uint32_t top = emitter->state->top, bottom = top - shuffle.spanned;
    struct operand *operands = emitter->operands;
    if (shuffle.copied == shuffle.spanned) {
        memcpy(&operands[top], &operands[bottom], shuffle.copied * sizeof *operands);
        return;
    }
    for (uint32_t i = top; i-- > bottom;)
        place_operand(emitter, i + shuffle.copied, operands[i], bottom);
    for (uint32_t i = 0; i < shuffle.copied; i++)
        place_operand(emitter, bottom + i, operands[top + i], bottom);
}

static uint32_t label_address(const struct emitter *emitter, const struct instruction *code, struct place place)
{
    return narrow_pointer(&code[emitter->labels[place.context][place.node]]);
}

static struct catch_entry *list_catches(const struct emitter *emitter, const struct instruction *code)
{
    const struct decoded *decoded = emitter->flow->decoded;
    uint32_t handlers = decoded->info->handler_count;
    if (handlers == 0)
        return NULL;
    struct catch_entry *catches = meta_allocate((size_t)decoded->contexts.count * handlers * sizeof *catches);
    for (uint32_t context = 0; context < decoded->contexts.count; context++)
        for (uint32_t i = 0; i < handlers; i++) {
            struct place place = decoded_place(decoded, context, decoded->node_at[decoded->info->handlers[i].handler]);
            catches[context * handlers + i] =
                (struct catch_entry){label_address(emitter, code, place), emitter_rest(emitter, place)};
        }
    return catches;
}

static void place_code(struct emitter *emitter)
{
    uint32_t count = emitter->code.count;
    struct instruction *code = memcpy(code_allocate(count * sizeof *code), emitter->code.items, count * sizeof *code);
    for (uint32_t i = 0; i < emitter->fixups.count; i++) {
        const struct fixup *fixup = &emitter->fixups.items[i];
        uint32_t address = label_address(emitter, code, fixup->target);
        uint32_t target = emitter->labels[fixup->target.context][fixup->target.node];
        emitter->sites.items[target].starts_loop |= target <= fixup->instruction;
        if (fixup->word)
            *fixup->word = address;
        else
            code[fixup->instruction].x = (int32_t)address;
    }
    struct translation translation = {.code = code,
                                      .sites = meta_copy(emitter->sites.items, count * sizeof(struct site)),
                                      .catches = list_catches(emitter, code),
                                      .parts = {emitter->parts.items, emitter->parts.count, emitter->parts.capacity},
                                      .count = count,
                                      .stack_start = (uint16_t)emitter->flow->stack_start,
                                      .registers = (uint16_t)emitter->flow->registers,
                                      .frame_slots = emitter_frame_slots(emitter),
                                      .stores_local_zero = emitter->stores_local_zero};
    emitter->method->translation = meta_copy(&translation, sizeof translation);
    emitter->method->entry = code;
    emitter->method->tick_length = emitter->context_rest[0];
    install_method(emitter->method);
}

void emitter_finish(struct emitter *emitter)
{
    if (emitter->shape) {
        for (uint32_t i = 0; i < emitter->parts.count; i++)
            meta_free(emitter->parts.items[i]);
        meta_free(emitter->parts.items);
    } else {
        place_code(emitter);
    }
    for (uint32_t context = 0; context < emitter->flow->decoded->contexts.count; context++)
        meta_free(emitter->labels[context]);
    void *scratch[] = {emitter->labels,     emitter->context_rest, emitter->operands,    emitter->state,
                       emitter->code.items, emitter->sites.items,  emitter->fixups.items};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        meta_free(scratch[i]);
}
