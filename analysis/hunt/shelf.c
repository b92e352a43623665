/* A short list of stretches, from which the one that was used longest ago goes when memory is needed. */
#include "analysis/hunt/shelf.h"

#include "base/buffer_items.h"
#include "replay/snapshots/rewind.h"

enum { MOST_BYTES = 256 << 20, MOST_BYTES_OF_ONE = MOST_BYTES / 2 };

struct way {
    uint64_t from, key, to, last_use;
    struct rewind_stretch *stretch;
};

static struct {
    struct buffer ways;
    size_t bytes;
    uint64_t states, uses;
} shelf;

uint64_t shelf_new_state(void)
{
    return ++shelf.states;
}

static void drop_stalest(void)
{
    struct way *stalest = BUFFER_ITEMS(&shelf.ways, struct way);
    BUFFER_EACH (struct way, way, &shelf.ways)
        stalest = way->last_use < stalest->last_use ? way : stalest;
    shelf.bytes -= rewind_stretch_bytes(stalest->stretch);
    rewind_free_stretch(stalest->stretch);
    shelf.ways.length -= sizeof *stalest;
    *stalest = *(struct way *)(shelf.ways.data + shelf.ways.length);
}

/* A way is of no use without those that lead to it, so they count as used after it. */
static void note_use(uint64_t state)
{
    BUFFER_EACH (struct way, way, &shelf.ways)
        if (way->to == state) {
            way->last_use = ++shelf.uses;
            note_use(way->from);
        }
}

uint64_t shelf_put(uint64_t from, uint64_t key)
{
    uint64_t to = shelf_new_state();
    struct rewind_stretch *stretch = rewind_copy_stretch(MOST_BYTES_OF_ONE);
    if (!stretch)
        return to;
    BUFFER_PUSH(&shelf.ways, struct way, {from, key, to, .stretch = stretch});
    shelf.bytes += rewind_stretch_bytes(stretch);
    note_use(to);
    while (shelf.bytes > MOST_BYTES)
        drop_stalest();
    return to;
}

uint64_t shelf_follow(uint64_t from, uint64_t key)
{
    BUFFER_EACH (const struct way, way, &shelf.ways)
        if (way->from == from && way->key == key) {
            rewind_follow_stretch(way->stretch);
            note_use(way->to);
            return way->to;
        }
    return 0;
}

void shelf_clear(void)
{
    while (shelf.ways.length)
        drop_stalest();
}
