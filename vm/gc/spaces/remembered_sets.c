/* Each region has a slab for its list, a quarter of its own size, of which only the part in use takes memory. */
#include "vm/gc/spaces/remembered_sets.h"
#include "vm/gc/pause.h"

enum { BYTES_FOR_A_CARD = 16, CARDS_A_PAGE = PAGE_BYTES / sizeof(uint32_t), FIRST_SLAB = 1 << 28 };

static size_t slab_cards(void)
{
    return regions.bytes / BYTES_FOR_A_CARD;
}

static uint32_t *list_of(const struct region *region)
{
    return REGIONS_SPARE_TABLE(uint32_t) + FIRST_SLAB + (size_t)(region - regions.all) * slab_cards();
}

static uint32_t card_number(const jref *slot)
{
    return (uint32_t)(((uintptr_t)slot - ARENA_HEAP_START) >> CARD_SHIFT);
}

void remembered_reset(struct region *region, enum region_tracking tracking)
{
    if (region->remembered_cards > CARDS_A_PAGE)
        arena_discard(list_of(region), align_up(region->remembered_cards * sizeof(uint32_t), PAGE_BYTES));
    region->remembered_cards = 0;
    region->tracking = (uint8_t)tracking;
}

void remembered_add(struct region *region, const jref *slot)
{
    if (region->tracking == UNTRACKED || region == region_of((uintptr_t)slot))
        return;
    uint32_t *list = list_of(region), count = region->remembered_cards, card = card_number(slot);
    if (count && list[count - 1] == card)
        return;
    if (count == slab_cards()) {
        remembered_reset(region, UNTRACKED);
        return;
    }
    if (count % CARDS_A_PAGE == 0)
        arena_use(list + count, PAGE_BYTES);
    list[region->remembered_cards++] = card;
    pause_work.remembered_cards++;
}

void remembered_move_to_cards(struct region *region)
{
    const uint32_t *list = list_of(region);
    for (uint32_t i = 0; i < region->remembered_cards; i++) {
        uintptr_t address = ARENA_HEAP_START + ((uintptr_t)list[i] << CARD_SHIFT);
        if (region_of(address)->kind >= REGION_OLD)
            *heap_card((void *)address) = CARD_DIRTY;
    }
    remembered_reset(region, region->tracking);
}

static bool has_card(const struct region *region, uint32_t card)
{
    const uint32_t *list = list_of(region);
    for (uint32_t i = 0; i < region->remembered_cards; i++)
        if (list[i] == card)
            return true;
    return false;
}

const char *remembered_fault(jref holder, const jref *slot)
{
    const struct region *from = region_of(address_of(holder));
    if (from->kind < REGION_OLD || !barriers.marks_cards || heap_is_relocating ||
        address_of(*slot) - regions.range.start >= regions.range.end - regions.range.start)
        return NULL;
    const struct region *to = region_of(address_of(*slot));
    if (!bitmap_test(STARTS, holder))
        return "is in an old object that its cards cannot find";
    if (*heap_card(slot) == CARD_DIRTY)
        return NULL;
    if (region_is_young(to))
        return "refers to a young object from a clean card";
    if (to->tracking == TRACKED && to != from && !has_card(to, card_number(slot)))
        return "is not in the remembered set of the region that it refers to";
    return NULL;
}
