/* Opens and reads performance counters. */
#include "base/processor_counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNTER_ROW(name, type, config) {#name, type, config},
static const struct {
    const char *name;
    uint32_t type, config;
} counters[PROCESSOR_COUNTER_COUNT] = {PROCESSOR_COUNTERS(COUNTER_ROW)};

const char *processor_counter_name(unsigned index)
{
    return counters[index].name;
}

int processor_counter_open(unsigned index)
{
    struct perf_event_attr wanted = {.type = counters[index].type,
                                     .size = sizeof wanted,
                                     .config = counters[index].config,
                                     .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
                                     .inherit = true,
                                     .exclude_kernel = true,
                                     .exclude_hv = true};
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool processor_counter_read(int descriptor, double *count)
{
    struct {
        uint64_t count, enabled_nanos, running_nanos;
    } reading;
    if (descriptor < 0 || read(descriptor, &reading, sizeof reading) != sizeof reading || !reading.running_nanos)
        return false;
    *count = (double)reading.count * (double)reading.enabled_nanos / (double)reading.running_nanos;
    return true;
}
