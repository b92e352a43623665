/* What the recordings of a group sent each other. */
#pragma once

#include "analysis/timeline/traffic.h"
#include "cli/flags.h"

struct group_traffic {
    struct buffer recordings; /* borrowed; one for each node of the traffic */
    struct traffic traffic;   /* joined */
};

/* Once in a process. Exits with a message if it cannot. */
struct group_traffic group_traffic_load(const struct invocation *invocation, const char *name);
const struct recording *group_traffic_owner(const struct group_traffic *group, size_t side);
