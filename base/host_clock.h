/* The host's clocks, by the names that clock_gettime has for them. Java sees them only through the world. */
#pragma once

#include <stdint.h>
#include <time.h>

int64_t host_clock_nanos(clockid_t clock);
int64_t host_clock_millis(clockid_t clock);
double host_clock_seconds(clockid_t clock);
/* The instant so long from now, as timed waits take it. */
struct timespec host_clock_after(clockid_t clock, int64_t nanos);
