/* Running another program, and gathering what it prints. No shell is involved. */
#pragma once

#include "base/bytes.h"
#include "base/problem.h"

#include <sys/types.h>

/* This very build, even if its file has been replaced since. */
#define CHILD_REPRISE "/proc/self/exe"

struct child {
    pid_t pid;
    int output; /* for poll: readable when child_read has something to do */
    int errors;
    size_t printed_limit; /* may be raised before the first child_read */
    /* After child_finish. Both are cut at a limit, and end in a zero byte that their length leaves out. */
    struct buffer printed, complaint;
    int ending; /* as waitpid gives it */
};

/* The child is killed when this process ends. words[0] is looked up in PATH. */
bool child_start(struct child *child, const char *const *words, struct span input, struct problem *problem);
/* The same with a descriptor as its input, which this closes. */
bool child_start_reading(struct child *child, const char *const *words, int input, struct problem *problem);
/* The same, but its input is whatever is written to `output`, until that is closed. */
bool child_start_talking(struct child *child, const char *const *words, struct problem *problem);
/* False at the end of its output. */
bool child_read(struct child *child);
/* Waits for its end. */
void child_finish(struct child *child);
/* What it said on standard error, without the "reprise: " before it. */
const char *child_complaint(const struct child *child);
void child_free(struct child *child);

/* Runs it to its end, and gives what it printed. Any status but 0 is a failure. */
bool child_run(const char *const *words, char *const *environment, struct span input, struct buffer *printed,
               struct problem *problem);
