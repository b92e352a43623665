/* Snapshots against plain copies of memory. */
#include "base/bytes.h"
#include "replay/snapshots/snapshot.h"
#include "tests/unit/unit.h"
#include "vm/arena/arena.h"

#include <stdlib.h>
#include <string.h>

/* The pages lie so far apart that the ledger lists them one by one. */
enum { PAGES = 12, PAGE_DISTANCE = 1 << 20, SLOTS = 5, ROUNDS = 300 };

static int variable MACHINE_STATE;

struct contents {
    int variable;
    char pages[PAGES][PAGE_BYTES];
};

static char *page_at(size_t index)
{
    return (char *)ARENA_OFFHEAP_START + index * PAGE_DISTANCE;
}

static void scribble(unsigned *seed)
{
    variable = rand_r(seed);
    char *page = page_at(rand_r(seed) % PAGES);
    arena_use(page, PAGE_BYTES);
    if (rand_r(seed) % 3)
        page[rand_r(seed) % PAGE_BYTES] = (char)rand_r(seed);
    else
        arena_discard(page, PAGE_DISTANCE);
}

static void copy_contents(struct contents *into)
{
    into->variable = variable;
    for (size_t i = 0; i < PAGES; i++)
        memcpy(into->pages[i], page_at(i), PAGE_BYTES);
}

static bool has_contents(const struct contents *expected)
{
    static struct contents now;
    copy_contents(&now);
    return memcmp(&now, expected, sizeof now) == 0;
}

TEST(snapshot, any_can_be_restored_or_freed_at_any_time)
{
    static struct contents expected[SLOTS];
    struct snapshot *snapshots[SLOTS] = {0};
    unsigned seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        for (int left = rand_r(&seed) % 5; left > 0; left--)
            scribble(&seed);
        size_t slot = rand_r(&seed) % SLOTS;
        if (snapshots[slot] && rand_r(&seed) % 2) {
            snapshot_restore(snapshots[slot]);
            CU_ASSERT_TRUE_FATAL(has_contents(&expected[slot]));
        } else {
            snapshot_free(snapshots[slot]);
            snapshots[slot] = snapshot_take();
            copy_contents(&expected[slot]);
        }
    }
}

static void put(void *stream, const void *bytes, size_t length)
{
    buffer_append_frame(stream, bytes, length);
}

static bool get(void *stream, void *bytes, size_t length)
{
    struct span frame;
    if (!span_take_frame(stream, &frame) || frame.length != length)
        return false;
    memcpy(bytes, frame.data, length);
    return true;
}

TEST(snapshot, a_stream_restores_all_or_leaves_no_page)
{
    static struct contents expected, blank;
    unsigned seed = 2;
    for (int round = 0; round < ROUNDS; round++)
        scribble(&seed);
    LOCAL_BUFFER(stream);
    snapshot_write(put, &stream);
    copy_contents(&expected);

    CU_ASSERT_FALSE(snapshot_read(get, &(struct span){stream.data, stream.length - 1}));
    blank.variable = variable;
    CU_ASSERT_TRUE(has_contents(&blank));

    for (int round = 0; round < ROUNDS; round++)
        scribble(&seed);
    CU_ASSERT_TRUE(snapshot_read(get, &(struct span){stream.data, stream.length}));
    CU_ASSERT_TRUE(has_contents(&expected));
}
