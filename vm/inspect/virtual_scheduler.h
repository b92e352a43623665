/* The class library's code that schedules virtual threads. It is Java, but stands where the kernel does for platform
 * threads, so analyses look past it. Nothing here collects or runs Java. */
#pragma once

#include "vm/inspect/classes.h"

struct thread;

/* Whether the program has begun to use virtual threads. */
bool virtual_scheduler_exists(void);
/* Whether it is one of the platform threads that the scheduler has for running them. */
bool virtual_scheduler_is_carrier(const struct thread *thread);

/* What a method does, with all that it calls. */
enum scheduler_role {
    SCHEDULER_NONE,
    SCHEDULER_LISTS,     /* enters a new thread, of either kind, in its executor's list */
    SCHEDULER_SCHEDULES, /* starts, parks or unparks a virtual thread */
    SCHEDULER_POLLS,     /* watches descriptors, so its unparks come from no thread of the program */
    SCHEDULER_RETIRES,   /* tells those who wait that a virtual thread has ended; it runs on the carrier */
};

enum scheduler_role virtual_scheduler_role(const struct method *method);

/* The calls at which the scheduler does for a virtual thread, their receiver, what a native does for a platform one. */
enum scheduler_step { STEP_OF_NONE, STEP_STARTS, STEP_PARKS, STEP_UNPARKS, STEP_YIELDS, STEP_MOUNTS };

/* `callee` may be NULL. */
enum scheduler_step virtual_scheduler_step(const struct method *caller, const struct method *callee);

/* What a method waits for until it has ended. That is its receiver. */
enum scheduler_wait {
    WAIT_FOR_NONE,
    WAIT_FOR_THREAD, /* a virtual one */
    WAIT_FOR_GROUP,  /* all threads of a task scope, or of an executor with a thread for each task */
};

enum scheduler_wait virtual_scheduler_wait(const struct method *method);
bool virtual_scheduler_is_in_group(jref thread, jref group);
