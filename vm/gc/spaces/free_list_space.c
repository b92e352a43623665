/* The free-list space. */
#include "vm/gc/spaces/free_list_space.h"

#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/spaces/cards.h"

/* Each size below EXACT_WORDS has its own list; above, there are four for each power of two. */
enum { LEAST_HOLE_WORDS = 2, EXACT_WORDS_LOG = 6, EXACT_WORDS = 1 << EXACT_WORDS_LOG };

/* Lies in the hole itself. */
struct hole {
    jref next;
    uint32_t words;
};

static struct hole *hole_at(jref hole)
{
    return (struct hole *)address_of(hole);
}

static uint32_t list_for(size_t words)
{
    if (words < EXACT_WORDS)
        return (uint32_t)words;
    uint32_t log = 63 - (uint32_t)__builtin_clzl(words);
    return EXACT_WORDS + (log - EXACT_WORDS_LOG) * 4 + (words >> (log - 2) & 3);
}

static void add_hole(struct free_list_space *space, uintptr_t start, uintptr_t end)
{
    uint32_t words = (uint32_t)((end - start) / OBJECT_ALIGNMENT), list = list_for(words);
    if (words < LEAST_HOLE_WORDS)
        return;
    *(struct hole *)start = (struct hole){space->lists[list], words};
    space->lists[list] = ref_at(start);
    bitmap_set(space->occupied, list);
    space->listed += end - start;
}

static struct extent take_hole(struct free_list_space *space, jref *link, size_t most)
{
    struct hole hole = *hole_at(*link);
    uintptr_t start = address_of(*link), end = start + (size_t)hole.words * OBJECT_ALIGNMENT;
    uint32_t list = list_for(hole.words);
    *link = hole.next;
    if (!space->lists[list])
        bitmap_clear_range(space->occupied, list, list + 1);
    space->listed -= end - start;
    struct extent taken = {start, size_min(end, start + most)};
    add_hole(space, taken.end, end);
    return taken;
}

static struct extent find(struct free_list_space *space, size_t least, size_t most)
{
    size_t words = least / OBJECT_ALIGNMENT;
    if (words > UINT32_MAX)
        return NO_EXTENT;
    uint32_t own = list_for(words);
    jref *link = &space->lists[own];
    if (*link && hole_at(*link)->words >= words)
        return take_hole(space, link, most);
    uint32_t larger = bitmap_find(space->occupied, true, own + 1, FREE_LIST_COUNT);
    if (larger < FREE_LIST_COUNT)
        return take_hole(space, &space->lists[larger], most);
    struct extent fresh = bump_take(&space->range, least, most);
    if (fresh.start)
        return fresh;
    while (*link && hole_at(*link)->words < words)
        link = &hole_at(*link)->next;
    return *link ? take_hole(space, link, most) : NO_EXTENT;
}

struct extent free_list_take(struct free_list_space *space, size_t least, size_t most)
{
    struct extent taken = find(space, least, most);
    space->used += taken.end - taken.start;
    return taken;
}

struct extent free_list_take_growing(struct free_list_space *space, size_t least, size_t most)
{
    struct extent taken = free_list_take(space, least, most);
    if (taken.start)
        return taken;
    bump_grow_for(&space->range, least);
    return free_list_take(space, least, most);
}

void free_list_give_back(struct free_list_space *space, struct extent unused)
{
    space->used -= unused.end - unused.start;
    if (unused.end == space->range.top)
        bump_give_back(&space->range, unused);
    else
        add_hole(space, unused.start, unused.end);
}

size_t free_list_withdraw_pages(struct free_list_space *space, size_t bytes)
{
    size_t found = 0;
    for (uint32_t list = list_for(PAGE_BYTES / OBJECT_ALIGNMENT); list < FREE_LIST_COUNT; list++)
        for (jref *link = &space->lists[list]; *link && found < bytes;) {
            uintptr_t first = align_up(address_of(*link), PAGE_BYTES);
            size_t room = address_of(*link + hole_at(*link)->words) - first;
            size_t taken = size_min(room - room % PAGE_BYTES, bytes - found);
            if (!taken) {
                link = &hole_at(*link)->next;
                continue;
            }
            add_hole(space, take_hole(space, link, first + taken - address_of(*link)).start, first);
            arena_discard((void *)first, taken);
            arena_use((void *)first, taken);
            found += taken;
        }
    return found;
}

void free_list_forget_holes(struct free_list_space *space)
{
    memset(space->lists, 0, sizeof space->lists);
    memset(space->occupied, 0, sizeof space->occupied);
    space->listed = 0;
    space->swept = space->sweep_end = space->range.start;
}

void free_list_begin_sweep(struct free_list_space *space)
{
    free_list_forget_holes(space);
    space->sweep_end = space->range.top;
}

bool free_list_sweep(struct free_list_space *space, size_t bytes)
{
    jref at = ref_at(space->swept), end = ref_at(space->sweep_end);
    jref stop = ref_at(space->swept + size_min(bytes, space->sweep_end - space->swept));
    while ((at = bitmap_find(MARKS, false, at, stop)) < stop) {
        jref hole = at;
        at = bitmap_find(MARKS, true, hole, end);
        stop = (jref)size_max(stop, at);
        if (cards_young_start)
            bitmap_clear_range(STARTS, hole, at);
        if (address_of(at) == space->range.top) {
            bump_cut(&space->range, address_of(hole));
        } else {
            heap_range_poison(address_of(hole), address_of(at));
            add_hole(space, address_of(hole), address_of(at));
            pause_work.holes++;
        }
    }
    pause_work.swept_bytes += address_of(stop) - space->swept;
    space->swept = address_of(stop);
    return stop == end;
}

struct heap_pool free_list_pool(const struct free_list_space *space, const char *name, size_t max)
{
    return pool_figures(name, space->used, bump_capacity(&space->range), max);
}
