/* Messages for failures of host-side code. */
#include "base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool problem_set(struct problem *problem, const char *format, ...)
{
    struct problem written;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.text, sizeof written.text, format, arguments);
    va_end(arguments);
    *problem = written;
    return false;
}

void *problem_require_memory(void *allocated)
{
    if (!allocated) {
        fputs("reprise: the host is out of memory\n", stderr);
        _exit(EXIT_REPRISE_FAILED);
    }
    return allocated;
}
