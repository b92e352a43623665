/* Only speed depends on it, so failures are ignored. */
#include "analysis/system/pinning.h"

#include <sched.h>

static struct {
    cpu_set_t allowed;
    int first, present;
} pinning = {.first = -1, .present = -1};

void pinning_take(unsigned job)
{
    if (pinning.first < 0 && sched_getaffinity(0, sizeof pinning.allowed, &pinning.allowed) == 0)
        pinning.first = sched_getcpu();
    int processor = pinning.first;
    for (unsigned left = job; processor >= 0 && left > 0; left -= CPU_ISSET(processor, &pinning.allowed) != 0)
        processor = (processor + 1) % CPU_SETSIZE;
    pinning_follow(processor);
}

int pinning_processor(void)
{
    return pinning.present;
}

void pinning_follow(int processor)
{
    if (processor < 0 || processor == pinning.present)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(processor, &one);
    sched_setaffinity(0, sizeof one, &one);
    pinning.present = processor;
}

void pinning_release(void)
{
    if (pinning.present >= 0)
        sched_setaffinity(0, sizeof pinning.allowed, &pinning.allowed);
    pinning.present = -1;
}
