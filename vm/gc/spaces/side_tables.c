/* Keeps the side tables' memory in step with the heap's. */
#include "vm/gc/spaces/side_tables.h"

#include "vm/gc/flags.h"
#include "vm/gc/heap.h"
#include "vm/gc/object_model.h"
#include "vm/gc/services.h"

#include <string.h>

/* Four of these are the address of no class, and the reference of no object in a heap under 14 GB. */
enum { POISON = 0x7f };

static void apply(void (*action)(void *start, size_t size), uintptr_t start, uintptr_t end)
{
    if (start >= end)
        return;
    size_t first_word = ref_at(start) / BITMAP_WORD_BITS;
    size_t words = (end - start) / OBJECT_ALIGNMENT / BITMAP_WORD_BITS;
    action((void *)start, end - start);
    action(heap_card((void *)start), (end - start) >> CARD_SHIFT);
    action(MARKS + first_word, words * sizeof *MARKS);
    action(STARTS + first_word, words * sizeof *STARTS);
    action(RANKS + first_word, words * sizeof *RANKS);
    action(OVERHANGS + ref_at(start) / CHUNK_REFS, (end - start) / CHUNK_BYTES * sizeof *OVERHANGS);
}

void heap_range_use(uintptr_t start, uintptr_t end)
{
    apply(arena_use, start, end);
    if (gc_services.supplies)
        apply(gc_services.supplies, start, end);
}

void heap_range_discard(uintptr_t start, uintptr_t end)
{
    apply(arena_discard, start, end);
}

void heap_range_poison(uintptr_t start, uintptr_t end)
{
    if ((gc_flags.collect_every || gc_flags.verify_after) && start < end)
        memset((void *)start, POISON, end - start);
}

void marks_clear(uintptr_t start, uintptr_t end)
{
    size_t chunks = align_up(end - start, CHUNK_BYTES) / CHUNK_BYTES;
    memset(MARKS + ref_at(start) / BITMAP_WORD_BITS, 0, chunks * CHUNK_REFS / 8);
    memset(OVERHANGS + ref_at(start) / CHUNK_REFS, 0, chunks * sizeof *OVERHANGS);
}
