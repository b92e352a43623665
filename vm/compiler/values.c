/* Allocates registers as it goes, by giving up the one that was used longest ago.
 *
 * The frame is each value's home, and registers are a write-back cache of it. Invariants:
 * - A slot that is not listed, or not `is_unstored`, has its value at home, unless it is dead.
 * - An unstored value is in a register or constant, so an exit can describe it.
 * - Slots may share a register, so a result goes to a spare one, and a copy takes no code.
 * - The registers that the present instruction has asked for are pinned, and never given up. */
#include "vm/compiler/values.h"

#include "vm/compiler/crossing.h"

#include <string.h>

struct place_operand values_home(uint32_t slot)
{
    return at_offset(FRAME, (int64_t)(slot * sizeof(union value)));
}

static uint32_t index_of(const struct values *values, uint32_t slot)
{
    uint32_t index = 0;
    while (index < values->count && values->known[index].slot != slot)
        index++;
    return index;
}

struct known_slot values_peek(const struct values *values, uint32_t slot)
{
    uint32_t index = index_of(values, slot);
    return index < values->count ? values->known[index] : (struct known_slot){.slot = slot, .reg = NO_REGISTER};
}

/* Uses no register, since a spare one is asked for while the scratch registers are in use. */
static void store_value(const struct known_slot *value, uint32_t slot)
{
    struct place_operand home = values_home(slot);
    if (value->reg != NO_REGISTER) {
        x86(X86_STORE | X86_WIDE, value->reg, home);
    } else if ((int64_t)value->bits == (int32_t)value->bits) {
        x86_store_constant(X86_WIDE, home, (int32_t)value->bits);
    } else {
        x86_store_constant(0, home, (int32_t)value->bits);
        home.displacement += sizeof(int32_t);
        x86_store_constant(0, home, (int32_t)(value->bits >> 32));
    }
}

static void store_if_unstored(struct known_slot *value)
{
    if (value->is_unstored)
        store_value(value, value->slot);
    value->is_unstored = false;
}

static void remove_at(struct values *values, uint32_t index)
{
    values->count--;
    memmove(&values->known[index], &values->known[index + 1], (values->count - index) * sizeof *values->known);
}

static void remember(struct values *values, struct known_slot value)
{
    uint32_t index = index_of(values, value.slot);
    if (index == MOST_KNOWN_SLOTS) {
        index = 0;
        store_if_unstored(&values->known[0]);
    }
    if (index < values->count)
        remove_at(values, index);
    values->known[values->count++] = value;
}

static enum reg least_recently_used(const struct values *values)
{
    uint32_t candidates = PLAIN_REGISTERS & ~(uint32_t)values->pinned;
    for (uint32_t i = values->count; i-- > 0 && candidates & (candidates - 1);)
        candidates &= ~(1U << values->known[i].reg);
    return (enum reg)__builtin_ctz(candidates);
}

enum reg values_spare(struct values *values)
{
    enum reg reg = least_recently_used(values);
    for (struct known_slot *value = values->known; value < values->known + values->count; value++)
        if (value->reg == reg) {
            store_if_unstored(value);
            value->reg = NO_REGISTER;
        }
    values->pinned |= 1U << reg;
    return reg;
}

enum reg values_use(struct values *values, uint32_t slot)
{
    struct known_slot value = values_peek(values, slot);
    if (value.reg == NO_REGISTER) {
        value.reg = (uint8_t)values_spare(values);
        if (value.is_constant)
            x86_load_constant(value.reg, value.bits);
        else
            x86(X86_LOAD | X86_WIDE, value.reg, values_home(slot));
    }
    values->pinned |= 1U << value.reg;
    remember(values, value);
    return value.reg;
}

void values_define(struct values *values, struct known_slot value)
{
    value.is_unstored = true;
    remember(values, value);
}

void values_copy(struct values *values, uint32_t to, uint32_t from)
{
    if (!values_peek(values, from).is_constant)
        values_use(values, from);
    struct known_slot value = values_peek(values, from);
    value.slot = to;
    values_define(values, value);
}

void values_learn(struct values *values, enum reg reg, struct class *class)
{
    for (struct known_slot *value = values->known; value < values->known + values->count; value++)
        if (value->reg == reg) {
            value->is_not_null = true;
            value->class = class ? class : value->class;
        }
}

void values_store_as(const struct values *values, uint32_t to, uint32_t from)
{
    struct known_slot value = values_peek(values, from);
    if (value.reg == NO_REGISTER && !value.is_constant) {
        x86(X86_LOAD | X86_WIDE, RAX, values_home(from));
        value.reg = RAX;
    }
    store_value(&value, to);
}

void values_store(struct values *values, uint32_t end)
{
    for (uint32_t i = 0; i < values->count; i++)
        if (values->known[i].slot < end)
            store_if_unstored(&values->known[i]);
}

void values_drop(struct values *values, uint32_t first)
{
    values_drop_between(values, first, UINT32_MAX);
}

void values_drop_between(struct values *values, uint32_t first, uint32_t end)
{
    for (uint32_t i = values->count; i-- > 0;)
        if (values->known[i].slot >= first && values->known[i].slot < end)
            remove_at(values, i);
}

void values_intersect(struct values *values, const struct values *other)
{
    for (struct known_slot *mine = values->known; mine < values->known + values->count; mine++) {
        struct known_slot theirs = values_peek(other, mine->slot);
        mine->reg = mine->reg == theirs.reg ? mine->reg : NO_REGISTER;
        mine->is_constant &= theirs.is_constant && mine->bits == theirs.bits;
        mine->is_not_null &= theirs.is_not_null;
        mine->class = mine->class == theirs.class ? mine->class : NULL;
    }
    if (other->headers_stored < values->headers_stored)
        values->headers_stored = other->headers_stored;
}
