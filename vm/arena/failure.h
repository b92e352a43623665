/* The two ways in which the machine itself can fail. A Java exception is neither. */
#pragma once

#include <stdarg.h>

/* Ends the run: machine_run returns MACHINE_FAILED with this message. For a limit reached, an unusable class library or
 * a program that corrupted the VM through Unsafe. Outside machine_run it aborts. */
_Noreturn void machine_fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* States an invariant that no input can break. Checked in every build. */
#define INVARIANT(condition)                                                                                         \
    (__builtin_expect(!(condition), 0) ? machine_fail("internal error: %s at %s:%d", #condition, __FILE__, __LINE__) \
                                       : (void)0)

/* Ends the run with an exit status, as Runtime.halt does. */
_Noreturn void machine_exit(int status);
