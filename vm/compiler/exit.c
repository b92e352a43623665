/* An exit is two instructions and a description of what has not been stored.
 *
 * The baseline compiler makes it from what values.c knows as the exit is written, and it holds only while those
 * registers keep their values: generator.c shares one among a step's checks until a register is taken. Taking an exit
 * stores the values and writes the headers of the inlined frames, which then return to the interpreter. */
#include "vm/compiler/exit.h"

#include "vm/compiler/promotion.h"
#include "vm/compiler/space.h"
#include "vm/compiler/values.h"

int32_t exit_countdown MACHINE_STATE;

uint32_t exit_describe_constant(struct unstored *items, uint32_t slot, uint64_t bits)
{
    items[0] = (struct unstored){slot, UNSTORED_CONSTANT, (uint32_t)bits};
    if (bits <= UINT32_MAX)
        return 1;
    items[1] = (struct unstored){slot, UNSTORED_HIGH_HALF, (uint32_t)(bits >> 32)};
    return 2;
}

const void *exit_code(struct exit *exit)
{
    if (!exit->code) {
        space_swap_regions();
        exit->code = narrow_pointer(x86_cursor);
        x86_load_constant(RAX, (uintptr_t)exit);
        x86_jump(ALWAYS, stub_address(STUB_EXIT));
        space_swap_regions();
    }
    return wide_pointer(exit->code);
}

const void *exit_write(const struct step *step, const struct values *values, enum exit_cause cause)
{
    struct exit *exit = space_allocate(sizeof *exit);
    struct unstored_list *list = space_allocate(0);
    *list = (struct unstored_list){0};
    for (const struct known_slot *value = values->known; value < values->known + values->count; value++)
        if (value->is_unstored && value->is_constant)
            list->count += exit_describe_constant(list->items + list->count, value->slot, value->bits);
        else if (value->is_unstored)
            list->items[list->count++] = (struct unstored){value->slot, UNSTORED_REGISTER, value->reg};
    *exit = (struct exit){.scope = narrow_pointer(step->scope),
                          .at = narrow_pointer(step->at),
                          .offset = values->offset,
                          .cause = cause,
                          .probe_stage = step->probe_stage};
    if (list->count)
        exit->unstored = narrow_pointer(space_allocate(sizeof *list + list->count * sizeof *list->items));
    return exit_code(exit);
}

#define EACH_UNSTORED(item, exit)                                                                                  \
    for (const struct unstored_list *list = wide_pointer((exit)->unstored); list; list = wide_pointer(list->next)) \
        for (const struct unstored *item = list->items; item < list->items + list->count; item++)

/* A value may be in another's slot, so all those are read first. */
static void store_unstored(const struct exit *exit, const struct crossing *crossing, union value *frame)
{
    uint64_t moved[EXIT_MOST_SLOTS], *next = moved;
    EACH_UNSTORED (item, exit)
        if (item->source == UNSTORED_SLOT)
            *next++ = frame[item->datum].bits;
    next = moved;
    EACH_UNSTORED (item, exit) {
        uint64_t *bits = &frame[item->slot].bits;
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): both loops go through the same items
        *bits = item->source == UNSTORED_REGISTER   ? crossing->values[item->datum]
                : item->source == UNSTORED_SLOT     ? *next++
                : item->source == UNSTORED_CONSTANT ? item->datum
                : item->source == UNSTORED_CELL     ? *(const jref *)wide_pointer(item->datum)
                                                    : *bits | (uint64_t)item->datum << 32;
    }
}

struct resumption exit_take(const struct crossing *crossing)
{
    const struct exit *exit = (const struct exit *)crossing->rax;
    union value *outermost = crossing->frame;
    store_unstored(exit, crossing, outermost);
    const struct scope *scope = wide_pointer(exit->scope);
    struct resumption resumption = {outermost + scope->base, wide_pointer(exit->at), crossing->budget + exit->offset,
                                    exit->probe_stage, false};
    for (; scope->caller; scope = scope->caller)
        *frame_header(outermost + scope->base) = (struct frame_header){
            narrow_pointer(scope->call), narrow_pointer(scope->method), stub_address(STUB_RETURN_TO_INTERPRETER)};
    crossing->activation->frame = resumption.frame; /* in case all code is discarded */
    resumption.may_come_back = promotion_note_exit(exit, resumption.frame);
    return resumption;
}
