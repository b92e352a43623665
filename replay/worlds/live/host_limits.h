/* How much of the host this process may use. The limit of a control group binds all groups below it, so each figure is
 * the least that the host, the process's group and any of its ancestors allow, in either version of the hierarchy. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct memory_limits {
    uint64_t total_bytes, free_bytes;
};

/* Without `heeds_groups`, as if there were no control groups. */
struct memory_limits host_limits_memory(bool heeds_groups);
unsigned host_limits_processors(bool heeds_groups);
