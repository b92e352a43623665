/* Seeded time slices.
 *
 * Two aims conflict. A race in a loop that is over in 100,000 ticks shows only if slices are much shorter than that;
 * yet each switch costs time and an event. So slices are short for a while after a new thread first runs, which is when
 * small races happen, and long otherwise. Each end of a slice also takes optimised code a microsecond to leave and
 * come back to, so the long ones grow as a run goes on. */
#include "replay/seeded_scheduler.h"

#include <stdbool.h>
#include <sys/param.h>

enum {
    SHORT_SLICES_PER_THREAD = 64,
    /* A program that keeps starting threads gets this many short slices at once, and then one for so many ticks. */
    SHORT_SLICE_CREDIT = 2000,
    TICKS_PER_SHORT_SLICE = 200000,
    /* Long slices gain their first length again after so many ticks, with one runnable thread and with more. */
    TICKS_PER_LONE_STRETCH = 20000000,
    TICKS_PER_STRETCH = 100000000,
    MOST_LONE_STRETCH = 16,
    MOST_STRETCH = 8,
};

/* SplitMix64, scaled to low..high-1. */
static uint64_t draw(struct seeded_scheduler *self, uint64_t low, uint64_t high)
{
    uint64_t bits = self->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return low + (uint64_t)((unsigned __int128)(bits ^ bits >> 31) * (high - low) >> 64);
}

static uint32_t draw_thread(struct seeded_scheduler *self, const struct schedule_question *question)
{
    uint32_t count = question->runnable_count;
    if (question->cause == SCHEDULE_BLOCK || count == 1)
        return question->runnable[draw(self, 0, count)];
    /* Any but the current one: the last stands in for it. */
    uint32_t thread = question->runnable[draw(self, 0, count - 1)];
    return thread == question->current ? question->runnable[count - 1] : thread;
}

static uint64_t draw_length(struct seeded_scheduler *self, const struct schedule_question *question)
{
    if (question->runnable_count == 1)
        return draw(self, 20000, 100000) * MIN(1 + question->tick / TICKS_PER_LONE_STRETCH, MOST_LONE_STRETCH);
    bool affordable = self->short_slices_given < SHORT_SLICE_CREDIT + question->tick / TICKS_PER_SHORT_SLICE;
    if (self->short_slices_left && affordable) {
        self->short_slices_left--;
        self->short_slices_given++;
        return draw(self, 100, 6000);
    }
    /* Each doubling from 2,000 to 512,000 is as likely as another, which makes a mean of 96,000. */
    uint64_t least = 2000 << draw(self, 0, 8);
    return draw(self, least, 2 * least) * MIN(1 + question->tick / TICKS_PER_STRETCH, MOST_STRETCH);
}

static struct schedule_answer choose(struct scheduler *scheduler, const struct schedule_question *question)
{
    struct seeded_scheduler *self = (struct seeded_scheduler *)scheduler;
    uint32_t thread = draw_thread(self, question);
    if (thread > self->newest_thread) {
        self->newest_thread = thread;
        self->short_slices_left = SHORT_SLICES_PER_THREAD;
    }
    return (struct schedule_answer){thread, question->tick + draw_length(self, question)};
}

struct seeded_scheduler seeded_scheduler(uint64_t seed)
{
    return (struct seeded_scheduler){.scheduler.choose = choose, .random = seed};
}
