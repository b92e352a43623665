/* The one place that reads a clock. */
#include "base/host_clock.h"

enum { MILLI_NANOS = 1000 * 1000, SECOND_NANOS = 1000 * MILLI_NANOS };

int64_t host_clock_nanos(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_NANOS + now.tv_nsec;
}

int64_t host_clock_millis(clockid_t clock)
{
    return host_clock_nanos(clock) / MILLI_NANOS;
}

double host_clock_seconds(clockid_t clock)
{
    return (double)host_clock_nanos(clock) / SECOND_NANOS;
}

struct timespec host_clock_after(clockid_t clock, int64_t nanos)
{
    int64_t instant = host_clock_nanos(clock) + nanos;
    return (struct timespec){instant / SECOND_NANOS, instant % SECOND_NANOS};
}
