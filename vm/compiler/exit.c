/* An exit is two instructions and a description of what has not been stored.
 *
 * The description is made from what values.c knows as the exit is written, and holds only while those registers keep
 * their values: generator.c shares one among a step's checks until a register is taken. Taking an exit stores the
 * values and writes the headers of the inlined frames, which then return to the interpreter. */
#include "vm/compiler/exit.h"

#include "vm/compiler/space.h"
#include "vm/compiler/values.h"

struct unstored {
    uint32_t slot, reg;
    uint64_t bits; /* with NO_REGISTER */
};

struct exit {
    uint32_t scope, at; /* narrow pointers */
    int32_t offset;
    uint16_t count;
    bool means_stale;
    uint8_t probe_stage;
    struct unstored unstored[];
};

const void *exit_write(const struct step *step, const struct values *values, bool means_stale)
{
    struct exit *exit = space_allocate(sizeof *exit);
    *exit = (struct exit){narrow_pointer(step->scope), narrow_pointer(step->at), values->offset, 0, means_stale,
                          (uint8_t)step->probe_stage};
    for (const struct known_slot *value = values->known; value < values->known + values->count; value++)
        if (value->is_unstored) {
            space_allocate(sizeof *exit->unstored);
            exit->unstored[exit->count++] =
                (struct unstored){value->slot, value->is_constant ? NO_REGISTER : value->reg, value->bits};
        }
    space_swap_regions();
    const void *code = x86_cursor;
    x86_load_constant(RAX, (uintptr_t)exit);
    x86_jump(ALWAYS, stub_address(STUB_EXIT));
    space_swap_regions();
    return code;
}

struct resumption exit_take(const struct crossing *crossing)
{
    const struct exit *exit = (const struct exit *)crossing->registers[RAX];
    union value *outermost = (union value *)crossing->registers[FRAME];
    for (const struct unstored *value = exit->unstored; value < exit->unstored + exit->count; value++)
        outermost[value->slot].bits = value->reg == NO_REGISTER ? value->bits : crossing->registers[value->reg];
    const struct scope *scope = wide_pointer(exit->scope);
    struct resumption resumption = {outermost + scope->base, wide_pointer(exit->at),
                                    (int64_t)crossing->registers[BUDGET] + exit->offset, NULL, exit->probe_stage};
    for (; scope->caller; scope = scope->caller)
        *frame_header(outermost + scope->base) = (struct frame_header){
            narrow_pointer(scope->call), narrow_pointer(scope->method), stub_address(STUB_RETURN_TO_INTERPRETER)};
    resumption.stale = exit->means_stale ? scope->method : NULL;
    return resumption;
}
