/* Whom a thread waits for, as far as that can be known. Nothing here collects or runs Java. */
#pragma once

#include "analysis/hunt/thread_roll.h"

enum obstacle_kind {
    OBSTACLE_OWNER, /* of a monitor, a lock or a class's initialisation */
    OBSTACLE_READER,
    OBSTACLE_WRITER_AHEAD,
    /* From here on, some other thread could end the wait too: by an interrupt, a release or a cancellation. */
    OBSTACLE_JOINED,
    OBSTACLE_SUBTASK, /* of a task scope, or of an executor with a thread for each task */
    OBSTACLE_RUNNER,  /* of a future's task */
    /* From here on, it is enough that one of them gets on. */
    OBSTACLE_PERMIT_HOLDER,
    OBSTACLE_WORKER, /* of the pool in which a future's task is queued */
};

struct obstacle {
    enum obstacle_kind kind;
    jref thread;
};

/* Each appends to an array of struct obstacle. The first is quick: it has those of locks alone, leaves out unmounted
 * readers, and takes an outline. */
void obstacles_of_lock(const struct thread *thread, struct buffer *obstacles);
void obstacles_of(const struct thread *thread, struct thread_roll *roll, struct buffer *obstacles);

/* The live thread whose end it waits for, or null. */
jref obstacles_joined_by(const struct thread *thread);

/* Whether it waits for a lock in a way that an interrupt ends. */
bool obstacles_yield_to_interrupt(const struct thread *thread);

/* The words before the other thread's name, as in "waits for a permit held by". */
const char *obstacle_words(enum obstacle_kind kind);
