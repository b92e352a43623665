/* Calling Java from C. Each call may collect, block and be preempted; test exception_pending() after it. */
#pragma once

#include "vm/classes/class.h"
#include "vm/control/evaluation.h"

#include <stdarg.h>

/* By name, in boot classes, which they load and initialise. The arguments follow the descriptor: int for Z, B, C, S and
 * I, int64_t for J, double for F and D, jref for references. They are rooted before anything can collect. */
union value call_static(const char *class_name, const char *name, const char *descriptor, ...);
union value call_virtual(jref receiver, const char *name, const char *descriptor, ...);
jref call_new(const char *class_name, const char *descriptor, ...);

/* Any of the three, as a struct library_method_name of vm/classlib/library.h names it. */
union value call_named(const char *class_name, const char *name, const char *descriptor, va_list list);

/* Recursion in C that a program can drive, such as loading a chain of superclasses, is charged to the Java stack, so
 * that it overflows at the same depth in every build. call_depth_enter returns false with StackOverflowError pending;
 * after true, call call_depth_leave. */
bool call_depth_enter(void);
void call_depth_leave(void);

/* As call_method, for a caller that can be reentered, as can all the C code between it and Java: see reentry.h. */
union value call_resumably(struct method *method, const union value *args);
