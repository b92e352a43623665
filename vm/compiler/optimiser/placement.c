/* Moves values between locations, and describes where they are to an exit. */
#include "vm/compiler/optimiser/placement.h"

#include "vm/compiler/space.h"

#include <string.h>

struct ir_node **placement_new(const struct allocator *allocator)
{
    return IR_NEW(allocator->graph, struct ir_node *, allocator->location_count);
}

uint32_t placement_find(const struct allocator *allocator, struct ir_node *const *placement,
                        const struct ir_node *value, uint32_t first)
{
    for (uint32_t location = first; location < FIRST_SLOT; location++)
        if (placement[location] == value)
            return location;
    uint32_t end = FIRST_SLOT + allocator->graph->extent;
    if (first <= FIRST_SLOT && FIRST_SLOT + (uint32_t)value->home < end && placement[FIRST_SLOT + value->home] == value)
        return FIRST_SLOT + value->home;
    for (uint32_t location = first > FIRST_SLOT ? first : FIRST_SLOT; location < end; location++)
        if (placement[location] == value)
            return location;
    return NOWHERE;
}

uint32_t placement_claim(struct allocator *allocator, uint32_t location)
{
    if (location >= allocator->location_count) {
        allocator->graph->refusal = "too many values at once";
        return allocator->location_count - 1;
    }
    if (location >= FIRST_SLOT + allocator->graph->extent)
        allocator->graph->extent = location + 1 - FIRST_SLOT;
    return location;
}

void placement_move(struct allocator *allocator, uint32_t to, uint32_t from, struct ir_node *value)
{
    if (from == NOWHERE && value->block)
        allocator->graph->refusal = "a value is lost";
    struct ir_node *node = allocator->node;
    struct ir_move *move = IR_NEW(allocator->graph, struct ir_move, 1);
    *move = (struct ir_move){(uint16_t)to, (uint16_t)from, value, NULL};
    *(node->last_move ? &node->last_move->next : &node->moves) = move;
    node->last_move = move;
}

static bool is_read(const struct ir_move *moves, uint32_t count, uint32_t location)
{
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].from == location)
            return true;
    return false;
}

/* A constant is stored as it is, rather than kept in its register for that. */
void placement_conform(struct allocator *allocator, struct ir_node *const *wanted)
{
    uint32_t count = 0, end = FIRST_SLOT + allocator->graph->extent;
    for (uint32_t to = 0; to < end; to++)
        count += wanted[to] && wanted[to] != allocator->held[to];
    struct ir_move *moves = IR_NEW(allocator->graph, struct ir_move, count);
    for (uint32_t to = 0, i = 0; i < count; to++)
        if (wanted[to] && wanted[to] != allocator->held[to])
            moves[i++] = (struct ir_move){
                (uint16_t)to,
                (uint16_t)(wanted[to]->block ? placement_find(allocator, allocator->held, wanted[to], 0) : NOWHERE),
                wanted[to], NULL};
    while (count) {
        uint32_t before = count;
        for (uint32_t i = count; i-- > 0;)
            if (!is_read(moves, count, moves[i].to)) {
                placement_move(allocator, moves[i].to, moves[i].from, (struct ir_node *)moves[i].value);
                moves[i] = moves[--count];
            }
        if (count < before)
            continue;
        /* Only cycles are left. */
        uint32_t opened = moves[0].from;
        placement_move(allocator, SPARE_VECTOR, opened, (struct ir_node *)moves[0].value);
        moves[0].from = SPARE_VECTOR;
    }
}

void placement_add_frames(struct allocator *allocator, struct ir_node **placement, struct ir_state *state)
{
    for (; state; state = state->caller) {
        const struct scope *scope = state->scope;
        struct ir_node **frame = placement + FIRST_SLOT + scope->base;
        memcpy(frame, state->slots, state->count * sizeof *frame);
        if (!scope->caller)
            continue;
        frame[-2] =
            ir_constant(allocator->graph, (uint64_t)narrow_pointer(scope->method) << 32 | narrow_pointer(scope->call));
        frame[-1] = ir_constant(allocator->graph, (uintptr_t)stub_address(STUB_RETURN_TO_INTERPRETER));
    }
}

static uint32_t describe_value(struct allocator *allocator, struct unstored *items, uint32_t slot,
                               const struct ir_node *value)
{
    if (value->kind == IR_constant)
        return exit_describe_constant(items, slot, (uint64_t)value->number);
    uint32_t from = value->block ? placement_find(allocator, allocator->held, value, 0) : NOWHERE;
    if (from == NOWHERE && value->block)
        allocator->graph->refusal = "a value is lost";
    *items = from == NOWHERE     ? (struct unstored){slot, UNSTORED_CELL, (uint32_t)value->number}
             : from < FIRST_SLOT ? (struct unstored){slot, UNSTORED_REGISTER, from}
                                 : (struct unstored){slot, UNSTORED_SLOT, from - FIRST_SLOT};
    return 1;
}

/* Exits in one inlined method mostly share the lists of its callers. */
static const struct unstored_list *describe_frames(struct allocator *allocator, struct ir_state *state)
{
    const struct unstored_list *outer = state->caller ? describe_frames(allocator, state->caller) : NULL;
    struct unstored_list *list = space_allocate(0);
    *list = (struct unstored_list){narrow_pointer(outer), 0};
    for (uint32_t i = 0, slot = state->scope->base; i < state->count; i++, slot++)
        if (state->slots[i] && allocator->held[FIRST_SLOT + slot] != state->slots[i])
            list->count += describe_value(allocator, list->items + list->count, slot, state->slots[i]);
    size_t bytes = sizeof *list + list->count * sizeof *list->items;
    if (!list->count)
        return outer;
    if (!state->described || memcmp(state->described, list, bytes) != 0)
        state->described = space_allocate(bytes);
    return state->described;
}

const struct exit *placement_describe_exit(struct allocator *allocator)
{
    const struct ir_node *node = allocator->node;
    struct ir_state *state = node->state;
    if (!space_has_room()) {
        allocator->graph->refusal = "no room";
        return NULL;
    }
    struct exit exit = {.scope = narrow_pointer(state->scope),
                        .at = narrow_pointer(state->at),
                        .unstored = narrow_pointer(describe_frames(allocator, state)),
                        .version = narrow_pointer(allocator->graph->version),
                        .marks = narrow_pointer(node->marks),
                        .offset = node->offset -
                                  (int32_t)translation_site(state->scope->method->translation, state->at)->rest,
                        .cause = node->cause};
    if (!allocator->last_exit || memcmp(allocator->last_exit, &exit, sizeof exit) != 0)
        allocator->last_exit = memcpy(space_allocate(sizeof exit), &exit, sizeof exit);
    return allocator->last_exit;
}
