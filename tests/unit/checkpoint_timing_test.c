/* When a checkpoint waits for a collection. */
#include "replay/log/checkpoint_timing.h"
#include "tests/unit/unit.h"

enum { PERIOD = 60000, SAVING = 2000 };

/* A run that allocates a byte a millisecond until `idle_from`. Returns when a checkpoint that is due then is taken. */
static uint64_t taken_at(uint64_t due, uint64_t saving, uint64_t idle_from)
{
    struct checkpoint_timing timing = {0};
    for (uint64_t now = 1;; now++) {
        if (now % PERIOD == 0 && now <= idle_from)
            checkpoint_timing_note_collection(&timing, now, now);
        if (now >= due && !checkpoint_timing_waits(&timing, now < idle_from ? now : idle_from, now, saving))
            return now;
    }
}

TEST(checkpoint_timing, no_saving_meets_a_regular_collection)
{
    for (uint64_t due = PERIOD; due < 2UL * PERIOD; due += 997) {
        uint64_t start = taken_at(due, SAVING, UINT64_MAX);
        CU_ASSERT_EQUAL(start / PERIOD, (start + SAVING) / PERIOD);
        CU_ASSERT(start == due || start == 2UL * PERIOD);
    }
}

TEST(checkpoint_timing, a_checkpoint_does_not_wait_in_vain)
{
    uint64_t late = 2UL * PERIOD - 10;
    CU_ASSERT_EQUAL(taken_at(late, PERIOD, UINT64_MAX), late);
    CU_ASSERT_EQUAL(taken_at(late, SAVING, late), late + 3UL * SAVING);
}
