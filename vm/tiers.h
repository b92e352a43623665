/* How the host tunes and watches the compilers. Nothing here changes anything but speed, and none of it is recorded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TIER_DEFAULT = UINT32_MAX };

struct tier_settings {
    /* How often a method is entered or goes round a loop before the baseline compiler takes it, and then before the
     * optimiser does. 0 means never, and TIER_DEFAULT leaves it to the arguments of `java`. */
    uint32_t compile_after, optimise_after;
    uint32_t
        exit_every; /* for tests: optimised code leaves for the interpreter after so many instructions on average */
    bool avoids_vectors;
    const char *dumped_method, *dumped_pass; /* the optimiser prints its graphs of methods of that name; or NULL */
    void (*code_written)(const void *start, size_t bytes, const char *name); /* or NULL */
};

/* The host's, and no part of a snapshot. Each machine_run takes it as it is. */
extern struct tier_settings tier_settings;

struct tier_statistics {
    uint64_t compiled, optimised, vectorised, refused, retired;
    char last_refused[160]; /* a class and a method */
};

extern struct tier_statistics tier_statistics;
