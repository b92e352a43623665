/* Throwing from C. A pending exception is state on the thread: the C code returns, and its callers test for it. */
#pragma once

#include "vm/control/evaluation.h"
#include "vm/inspect/threads.h"
#include "vm/threads/thread.h"

/* Whether an instance of this boot class is pending. Never collects. */
bool exception_pending_is(const char *class_name);

/* All of these may collect and run Java. They return NO_VALUE, so that a native can `return throw_new(...)`.
 * Class names are internal ones, such as "java/io/IOException". */
union value throw_object(jref exception);
union value throw_plain(const char *class_name); /* with no message */
union value throw_new(const char *class_name, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* As throw_new, with the exception that was pending as the cause. */
union value throw_wrapped(const char *class_name, const char *format, ...) __attribute__((format(printf, 2, 3)));
union value throw_null_pointer(void);
/* Throws an OutOfMemoryError that was made in advance, so it allocates nothing and runs no Java. `message` is
 * "Java heap space", "Metaspace", "GC overhead limit exceeded" or "Requested array size exceeds VM limit". */
union value throw_out_of_memory(const char *message);
union value throw_stack_overflow(void);

/* Prepares the last two, early in boot. */
void exception_make_reserve(void);
