/* How host-side code reports a failure: it fills in one message for the user, and returns false. */
#pragma once

#include <stdbool.h>

/* What reprise exits with when it fails itself, as opposed to the program that it runs. */
enum { EXIT_REPRISE_FAILED = 125 };

struct problem {
    char text[2048];
};

/* Always false, so that `return problem_set(...)` works. The arguments may include problem->text. */
bool problem_set(struct problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Passes on the result of an allocation, or ends the process with a message if it is NULL. */
void *problem_require_memory(void *allocated) __attribute__((returns_nonnull));
