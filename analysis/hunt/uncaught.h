/* Which uncaught exceptions are failures.
 *
 * One that a thread's own handler takes is none. Nor is one that is intended: it ends a thread other than the main one
 * in a plain run that passes all the same. A test has a verdict of its own, so there that is enough. A main program has
 * none, so there the exception must also be deliberate: no AssertionError, and thrown by code that decides nothing. */
#pragma once

#include "analysis/hunt/verdict.h"

enum { MOST_INTENDED = 16 };

/* For an exception that has left the current thread's last frame. It is a pass if that is no failure. */
struct verdict uncaught_judge(jref exception, bool is_test);

/* Takes the plain run's verdict for intended from now on. False if it cannot be. */
bool uncaught_excuse(const struct verdict *verdict);
/* Those that have been excused. */
const struct verdict *uncaught_intended(size_t *count);
