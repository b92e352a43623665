/* The hunt of one module's tests, here or over Slurm. It takes a process of its own. */
#pragma once

#include "cli/flags.h"
#include "cli/hunt/build_modules.h"

struct module_hunt {
    const struct invocation *invocation; /* the user's, for all that the module does not say */
    const struct test_module *module;
    uint64_t seed;
    double seconds;         /* its share of --time; INFINITY without */
    double default_seconds; /* its share of the default */
};

/* A job of analysis/suite/forks.h. It tells what suite_hunt returns, or exits with a message. */
void module_hunt_run(void *module_hunt);
