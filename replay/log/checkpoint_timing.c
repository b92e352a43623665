/* The next collection is expected after as many bytes as the last, at the pace since then. */
#include "replay/log/checkpoint_timing.h"

enum { SAFETY_FACTOR = 2, LONGEST_WAIT_SAVINGS = 3 };

void checkpoint_timing_note_collection(struct checkpoint_timing *timing, uint64_t bytes, uint64_t millis)
{
    /* A full collection may follow a young one at once. */
    if (bytes > timing->collected_bytes)
        timing->period_bytes = bytes - timing->collected_bytes;
    timing->collected_bytes = bytes;
    timing->collected_millis = millis;
}

bool checkpoint_timing_waits(struct checkpoint_timing *timing, uint64_t bytes, uint64_t millis, uint64_t saving_millis)
{
    double since = (double)(bytes - timing->collected_bytes), period = (double)timing->period_bytes;
    double pace = since / (double)(millis - timing->collected_millis + 1);
    double meanwhile = SAFETY_FACTOR * pace * (double)saving_millis;
    bool would_meet_one = since + meanwhile > period, could_avoid_it = meanwhile < period;
    timing->due_millis = timing->due_millis ?: millis;
    return would_meet_one && could_avoid_it && millis - timing->due_millis < LONGEST_WAIT_SAVINGS * saving_millis;
}
