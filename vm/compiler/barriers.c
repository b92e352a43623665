/* Generates loads and stores of references, as vm/gc/barriers.h says for what the collector has declared. */
#include "vm/gc/barriers.h"

#include "vm/compiler/generator.h"

/* Returns the jump that is taken while the switch is off. */
static uint8_t *skip_unless(const bool *is_on)
{
    x86_with_constant(X86_CMP | X86_BYTES, at_address(is_on), false);
    return x86_jump(IF_EQUAL, NULL);
}

void generate_reference_load(enum reg result, struct place_operand place)
{
    x86(X86_LOAD, result, place);
    if (!barriers.resolve)
        return;
    uint8_t *is_calm = skip_unless(&heap_is_relocating);
    x86_move(RDX, result);
    x86_shift(X86_SHIFT_RIGHT, RDX, BARRIER_CHUNK_SHIFT);
    x86_with_constant(X86_CMP | X86_BYTES, at_offset(RDX, narrow_pointer(BARRIER_CHUNKS)), false);
    uint8_t *stays = x86_jump(IF_EQUAL, NULL);
    x86(X86_LEA | X86_WIDE, RAX, place);
    crossing_emit_help(heap_heal);
    x86(X86_LOAD, result, in_register(RAX));
    x86_aim_here(is_calm);
    x86_aim_here(stays);
}

static void store_watched(uint64_t holder_and_value, jref *slot)
{
    heap_store((jref)holder_and_value, slot, (jref)(holder_and_value >> 32));
}

/* The slot's address is in RDX. Returns the jump past the store, which the call has then made. */
static uint8_t *generate_watched_store(enum reg holder, enum reg value)
{
    uint8_t *is_calm = skip_unless(&heap_watches_stores);
    x86_move(RAX, value);
    x86_shift(X86_SHIFT_LEFT | X86_WIDE, RAX, 32);
    x86(X86_OR | X86_WIDE, RAX, in_register(holder));
    crossing_emit_help(store_watched);
    uint8_t *done = x86_jump(ALWAYS, NULL);
    x86_aim_here(is_calm);
    return done;
}

void generate_reference_store(enum reg holder, struct place_operand place, enum reg value)
{
    if (!barriers.before_store && !barriers.marks_cards) {
        x86(X86_STORE, value, place);
        return;
    }
    x86(X86_LEA | X86_WIDE, RDX, place);
    uint8_t *done = barriers.before_store ? generate_watched_store(holder, value) : NULL;
    x86(X86_STORE, value, at_offset(RDX, 0));
    if (barriers.marks_cards) {
        x86_shift(X86_SHIFT_RIGHT | X86_WIDE, RDX, CARD_SHIFT);
        x86_store_constant(X86_BYTES, at_offset(RDX, ARENA_CARDS_START), CARD_DIRTY);
    }
    if (done)
        x86_aim_here(done);
}
