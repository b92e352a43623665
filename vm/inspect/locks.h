/* Locks, for reading: who holds them, and who waits for whom. Nothing here collects or runs Java. */
#pragma once

#include "vm/inspect/threads.h"

/* NULL if the object's monitor is free. */
struct thread *monitor_owner(jref object);

/* The monitor that a thread enters or waits on, or the blocker that it is parked for; otherwise null. */
jref deadlock_awaited_lock(const struct thread *thread);
/* The thread that holds that lock, or NULL. */
struct thread *deadlock_lock_owner(const struct thread *thread);

/* The java.lang.Thread that holds a lock of java.util.concurrent; null if it is free, or is some other object. */
jref deadlock_synchronizer_owner(jref object);

/* The java.lang.Thread whose monitor it is entering, whose lock it is parked for, or whose initialisation of a class
 * it waits for; otherwise null. */
jref deadlock_obstacle(const struct thread *thread);
/* The same, if that has a struct thread. */
struct thread *deadlock_held_up_by(const struct thread *thread);

/* Each takes in those before it. */
enum deadlock_scope { DEADLOCK_MONITORS, DEADLOCK_SYNCHRONIZERS, DEADLOCK_INITIALISERS };

struct thread_objects {
    jref *items; /* free with meta_free */
    uint32_t count, capacity;
};

struct deadlock_cycles {
    struct thread_objects members; /* each cycle in the order of waiting, with null after it */
    uint32_t count;
};

/* From the oldest on. */
struct thread_objects deadlock_platform_threads(void);
/* The cycles that these threads are in, or wait for. */
struct deadlock_cycles deadlock_find_among(const struct thread_objects *threads, enum deadlock_scope scope);

struct deadlocks {
    VECTOR(struct thread *) threads; /* each cycle in the order of waiting, with NULL after it; free with meta_free */
    uint32_t cycle_count;
};

/* Those of platform threads alone, which are all that ThreadMXBean knows of. */
struct deadlocks deadlock_find(enum deadlock_scope scope);

struct synchronizers {
    jref *items; /* free with meta_free */
    uint32_t count, capacity;
};

/* The locks of java.util.concurrent that are held. It searches the heap. */
struct synchronizers synchronizers_find(void);
