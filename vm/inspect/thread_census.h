/* All live threads, the unmounted virtual ones too. Nothing here collects or runs Java, but on a JDK that has begun to
 * use virtual threads it searches the heap. The results hold until the machine runs on. */
#pragma once

#include "vm/inspect/locks.h"

/* The objects of platform threads from the oldest on, and then those of virtual threads in the order of their making.
 */
struct thread_objects thread_objects_find(void);

/* Of more virtual threads than this that have the same frames and state, only the first is listed. */
enum { CENSUS_ALIKE_LISTED = 10 };

struct census_entry {
    jref object;
    uint32_t count; /* of the threads that it stands for, itself included */
};

struct thread_census {
    /* In the same order. A thread that is mounted, or that holds up another, has its own. */
    VECTOR(struct census_entry) entries;
    struct deadlock_cycles deadlocks;
};

struct thread_census thread_census_take(void);
void thread_census_free(struct thread_census *census);

#define LOCAL_THREAD_CENSUS(name) \
    struct thread_census name __attribute__((cleanup(thread_census_free))) = thread_census_take()
