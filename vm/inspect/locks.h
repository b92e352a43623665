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

/* The thread whose monitor it is entering, whose lock it is parked for, or whose initialisation of a class it waits
 * for; otherwise NULL. */
struct thread *deadlock_held_up_by(const struct thread *thread);

struct deadlocks {
    VECTOR(struct thread *) threads; /* each cycle in the order of waiting, with NULL after it; free with meta_free */
    uint32_t cycle_count;
};

/* Each takes in those before it. */
enum deadlock_scope { DEADLOCK_MONITORS, DEADLOCK_SYNCHRONIZERS, DEADLOCK_INITIALISERS };

struct deadlocks deadlock_find(enum deadlock_scope scope);

struct synchronizers {
    jref *items; /* free with meta_free */
    uint32_t count, capacity;
};

/* The locks of java.util.concurrent that are held. It searches the heap. */
struct synchronizers synchronizers_find(void);
