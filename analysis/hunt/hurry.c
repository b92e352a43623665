/* Each push is as long as all before it together, but ends at the next deadline. */
#include "analysis/hunt/hurry.h"

#include "analysis/hunt/trial.h"
#include "vm/inspect/threads.h"

#include <sys/param.h>

enum { WORK_PER_PATIENCE = 1000000, FIRST_PUSH_NANOS = 2000000, LONGEST_PUSH_NANOS = 1000000000 };

static struct {
    uint64_t pushed_work;
    int64_t pushed_nanos;
    bool has_read_clock;
} hurry;

void hurry_begin(void)
{
    hurry = (typeof(hurry)){0};
}

void hurry_note_reading(void)
{
    hurry.has_read_clock = true;
}

void hurry_put_off(uint64_t work)
{
    hurry.pushed_work = work;
}

void hurry_start_over(uint64_t work)
{
    hurry.pushed_work = work;
    hurry.pushed_nanos = 0;
}

/* Whether the program has looked at a clock since the last push, or has a timer running. */
static bool heeds_time(void)
{
    bool heeds = hurry.has_read_clock;
    hurry.has_read_clock = false;
    for (const struct thread *thread = thread_oldest(); thread && !heeds; thread = thread->younger)
        heeds = trial_is_programs(thread) && simulated_deadline_of(thread->id) >= 0;
    return heeds;
}

int64_t hurry_clock(uint64_t work, uint32_t patience)
{
    if (!patience || work - hurry.pushed_work < (uint64_t)patience * WORK_PER_PATIENCE)
        return 0;
    hurry.pushed_work = work;
    if (!heeds_time())
        return 0;
    int64_t push = MIN(hurry.pushed_nanos + FIRST_PUSH_NANOS, (int64_t)LONGEST_PUSH_NANOS),
            wait = simulated_next_deadline();
    push = wait < 0 ? push : MIN(push, wait);
    simulated_advance(push);
    hurry.pushed_nanos += push;
    return push;
}
