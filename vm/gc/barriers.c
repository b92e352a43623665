/* The barriers' state, and their slow paths. */
#include "vm/gc/barriers.h"

#include "vm/gc/spaces/cards.h"

_Static_assert(CHUNK_REFS == 1 << BARRIER_CHUNK_SHIFT, "the load barrier watches whole chunks");
_Static_assert((UINT32_MAX >> BARRIER_CHUNK_SHIFT) < ARENA_HEAP_START >> CARD_SHIFT,
               "BARRIER_CHUNKS ends before the heap's first card");

struct barriers barriers MACHINE_STATE;
bool heap_watches_stores MACHINE_STATE, heap_is_relocating MACHINE_STATE;

jref heap_resolve_slowly(jref object)
{
    return BARRIER_CHUNKS[object >> BARRIER_CHUNK_SHIFT] ? barriers.resolve(object) : object;
}

jref heap_heal(jref *slot)
{
    if (BARRIER_CHUNKS[*slot >> BARRIER_CHUNK_SHIFT])
        *slot = barriers.resolve(*slot);
    return *slot;
}

void heap_copy(jref holder, jref *slots, const jref *values, size_t count)
{
    if (heap_watches_stores || heap_is_relocating) {
        for (size_t i = 0; i < count; i++) {
            size_t at = slots < values ? i : count - 1 - i;
            heap_store(holder, slots + at, heap_resolve(values[at]));
        }
        return;
    }
    memmove(slots, values, count * sizeof *slots);
    /* A contiguous young generation has no use for its cards. */
    if (barriers.marks_cards && (!cards_young_start || (uintptr_t)slots < cards_young_start))
        cards_fill((uintptr_t)slots, (uintptr_t)(slots + count), CARD_DIRTY);
}
