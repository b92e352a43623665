/* The file under /tmp/hsperfdata_USER by which jps finds a JVM, and from which jstat reads its counters. */
#pragma once

#include <stdbool.h>

void perf_counters_note_start(void);
double perf_counters_uptime_seconds(void);

/* On the machine's thread. The first call makes the file. If that fails the program runs without, as on HotSpot. */
void perf_counters_renew(bool can_attach);
void perf_counters_remove(void);
