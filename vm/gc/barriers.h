/* The barriers: what a collector declares, and the one definition of a load and a store that follows from it.
 *
 * A declaration is data, so that a compiler can generate the fast paths without knowing the collector. Whatever it
 * generates must do as heap_load and heap_store below do, and may leave out what `barriers` does not declare:
 *
 *   load    value = *slot
 *           if (heap_is_relocating && BARRIER_CHUNKS[value >> BARRIER_CHUNK_SHIFT]) value = heap_heal(slot)
 *   store   if (heap_watches_stores) barriers.before_store(holder, slot, value)
 *           *slot = value
 *           if (barriers.marks_cards) *heap_card(slot) = CARD_DIRTY
 *
 * A compiler may drop or reorder loads, since no decision of a collector depends on them. It must make every store, and
 * every heap_read_referent, in the program's order. The two switches and the table change only where the machine may
 * collect. No barrier collects, and none moves an object that a root or a loaded reference leads to. */
#pragma once

#include "vm/inspect/objects.h"

struct barriers {
    bool marks_cards;
    /* While heap_watches_stores: hears of each store before it is made, and of each referent that the program reads. */
    void (*before_store)(jref holder, jref *slot, jref value);
    void (*read_weakly)(jref referent);
    /* While heap_is_relocating, for an object in one of BARRIER_CHUNKS: moves it if need be, and returns its new place.
     * Observers cause calls too, so neither the result nor any decision may depend on the calls that came before. */
    jref (*resolve)(jref object);
};

/* The running collector's. Its `create` may still change them for its flags; from then on they are fixed. */
extern struct barriers barriers;
extern bool heap_watches_stores;

enum { CARD_SHIFT = 9, CARD_DIRTY = 1, BARRIER_CHUNK_SHIFT = 13 };

/* A byte for each 64 KB of the heap. It lies where the cards of the addresses below the heap would. */
#define BARRIER_CHUNKS ((uint8_t *)ARENA_CARDS_START)

static inline uint8_t *heap_card(const void *slot)
{
    return (uint8_t *)ARENA_CARDS_START + ((uintptr_t)slot >> CARD_SHIFT);
}

/* Resolves what the slot holds, and stores that in it. */
jref heap_heal(jref *slot);

/* The load of a bytecode. C code, which observers share, loads with heap_resolve, and so leaves the slot as it is. */
static inline jref heap_load(jref *slot)
{
    return __builtin_expect(heap_is_relocating, 0) ? heap_heal(slot) : *slot;
}

/* Every store of a reference into the heap goes through this or heap_copy. */
static inline void heap_store(jref holder, jref *slot, jref value)
{
    if (__builtin_expect(heap_watches_stores, 0))
        barriers.before_store(holder, slot, value);
    *slot = value;
    if (barriers.marks_cards)
        *heap_card(slot) = CARD_DIRTY;
}

/* As memmove of `count` references into `holder`, with the barriers of their loads and stores. */
void heap_copy(jref holder, jref *slots, const jref *values, size_t count);
