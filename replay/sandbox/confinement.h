/* Takes from a process, for good, every way of reaching the outside but the descriptors that it names. */
#pragma once

#include "base/problem.h"

#include <stddef.h>

struct confinement {
    const int *readable, *writable;
    size_t readable_count, writable_count;
    bool has_threads; /* which may then wait for each other */
};

/* Closes all other descriptors, and has the kernel kill the process with SIGSYS at any system call that is not about
 * those, its own private memory or its end. It holds for all threads. The process must have no shared writable mapping,
 * and must leave by _exit. */
bool confine(const struct confinement *confinement, struct problem *problem);
