/* What the class library keeps in its own objects, for reading, whichever JDK it is. Nothing here collects or runs
 * Java. For a single private field, peek at the offset that vm/classlib/fields.h gives for its role. */
#pragma once

#include "vm/inspect/values.h"

/* These take a java.lang.Thread, which need not have a struct thread. */

bool java_thread_is_virtual(jref thread);
/* The `id` of its struct thread; 0 before it has first run, and after its end. */
uint32_t java_thread_link(jref thread);
/* The object that has a thread's status, group, priority, daemon flag and stack size; null for a virtual thread. */
jref java_thread_details(jref thread);
/* JVMTI's bits; 0 before it has started. */
int32_t java_thread_status(jref thread);
/* Null once it has ended. */
jref java_thread_group(jref thread);
int32_t java_thread_priority(jref thread);

/* What setUncaughtExceptionHandler gave it, or null. */
jref java_thread_handler(jref thread);

/* These take what a thread is parked for, when it waits for a ReentrantReadWriteLock. */

bool java_lock_is_read_write(jref blocker);
bool java_lock_is_read_by(jref blocker, jref thread);
/* Null unless the thread is queued for the read lock: then the nearest thread before it that wants the write lock. */
jref java_lock_writer_before(jref blocker, jref thread);
bool java_lock_is_wanted_for_writing(jref blocker, jref thread);

void java_thread_visit_subgroups(jref group, void (*visit)(jref subgroup, void *context), void *context);

/* Calls `visit` with each name and value; a program may have put in objects that are no strings. Never collects. */
void properties_visit(void (*visit)(jref name, jref value, void *context), void *context);
