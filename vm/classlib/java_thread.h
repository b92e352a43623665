/* java.lang.Thread and ThreadGroup objects, whose insides differ between JDKs. */
#pragma once

#include "vm/classlib/fields.h"
#include "vm/inspect/library.h"
#include "vm/objects/object.h"

#define JAVA_THREAD_DETAIL(type, thread, role) OBJECT_FIELD(type, java_thread_details(thread), LIBRARY_FIELD(role))

/* These may run Java, and leave an exception pending. */

void java_thread_make_first_groups(void);
/* Gives the current thread an object of this name in the main group. */
void java_thread_attach(const char *name);
/* Counts that object among its group's, which the library does itself for the main thread. */
void java_thread_join_main_group(void);
/* A daemon in the system group that has yet to be started; or null. */
jref java_thread_new_service(const char *name);
