/* One run of a recorded program on real HotSpot, with a row's flags. The program has all its effects. */
#pragma once

#include "base/problem.h"

#include <jansson.h>

struct hotspot_program {
    const char *java, *directory;
    /* As it was recorded: its collector and the options that HotSpot lacks are left out. */
    const char *const *arguments;
    size_t argument_count;
    int exit_status;
};

/* How it ends is a result. NULL if it cannot be started, or this process is interrupted. */
json_t *hotspot_run(const struct hotspot_program *program, const json_t *row, double timeout_seconds,
                    struct problem *problem);
