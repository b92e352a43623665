/* The card table of an old generation, which lies below the young one.
 *
 * Outside a pause, every slot of the old generation that refers to a young object is on a dirty card. */
#pragma once

#include "vm/gc/heap.h"
#include "vm/gc/object_model.h"
#include "vm/gc/spaces/side_tables.h"

#include <string.h>

enum { CARD_BYTES = 1 << CARD_SHIFT };

/* Where the young generation starts; 0 in a heap without generations. */
extern uintptr_t cards_young_start;

/* Keeps the invariant for a slot that will lie at `address` and hold `value`. */
static inline void cards_remember(uintptr_t address, jref value)
{
    if (address < cards_young_start && address_of(value) >= cards_young_start)
        *heap_card((void *)address) = CARD_DIRTY;
}

static inline void cards_fill(uintptr_t start, uintptr_t end, uint8_t value)
{
    if (start < end)
        memset(heap_card((void *)start), value, (size_t)(heap_card((void *)(end - 1)) - heap_card((void *)start)) + 1);
}

/* For an object that the program allocates in the old generation. It may be filled without barriers, as a clone is. */
static inline void cards_adopt(uintptr_t start, uintptr_t end)
{
    bitmap_set(STARTS, ref_at(start));
    cards_fill(start, end, CARD_DIRTY);
}

enum cards_option {
    CARDS_CLEAN = 1,       /* cleans each card before its visit; the visitor dirties those that must stay so */
    CARDS_MARKED_ONLY = 2, /* leaves out unmarked objects, and the referents that are not kept */
    CARDS_OF_REGION = 4,   /* no object reaches into the range from below */
};

ALWAYS_INLINE void cards_visit_object(jref object, uintptr_t low, uintptr_t high, unsigned options, slot_visitor visit,
                                      void *context)
{
    if (!(options & CARDS_MARKED_ONLY))
        model_visit_within(object, low, high, FOLLOW_ALL, visit, context);
    else if (bitmap_test(MARKS, object))
        model_visit_within(object, low, high, FOLLOW_KEPT, visit, context);
}

/* Visits the slots on the dirty cards between two addresses, the first of which starts the card `first`. Returns how
 * many bytes these cover. */
ALWAYS_INLINE size_t cards_scan_table(uint8_t *first, uintptr_t start, uintptr_t end, unsigned options,
                                      slot_visitor visit, void *context)
{
    uint8_t *past = first + ((align_up(end, CARD_BYTES) - start) >> CARD_SHIFT);
    /* No object starts between these two, which spares searching a long array for its start again and again. */
    jref object = 0, searched = ref_at(options & CARDS_OF_REGION ? start : ARENA_HEAP_START);
    size_t scanned = 0;
    for (uint8_t *card = first; card < past && (card = memchr(card, CARD_DIRTY, (size_t)(past - card)));) {
        uintptr_t low = start + ((size_t)(card - first) << CARD_SHIFT);
        for (; card < past && *card == CARD_DIRTY; card++)
            if (options & CARDS_CLEAN)
                *card = 0;
        uintptr_t high = start + ((size_t)(card - first) << CARD_SHIFT);
        scanned += high - low;
        jref covering = bitmap_find_back(STARTS, searched, ref_at(low));
        if (covering)
            object = covering;
        if (object)
            cards_visit_object(object, low, high, options, visit, context);
        searched = ref_at(high);
        for (jref next = ref_at(low); (next = bitmap_find(STARTS, true, next + 1, searched)) < searched;) {
            object = next;
            cards_visit_object(object, 0, high, options, visit, context);
        }
    }
    return scanned;
}

ALWAYS_INLINE size_t cards_scan(uintptr_t start, uintptr_t end, unsigned options, slot_visitor visit, void *context)
{
    return cards_scan_table(heap_card((void *)start), start, end, options, visit, context);
}
