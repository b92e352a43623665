/* A question is what the page asks: a JSON array of a command's name, its operands, and then flags as --name=value. Its
 * answer is what that command prints with --json. Only commands and flags that read may be asked for, and no file but
 * the heap dumps that the user named. */
#pragma once

#include "cluster/child.h"

#include <jansson.h>

struct asking {
    const char *store;
    const json_t *dumps; /* an array of absolute paths */
};

struct question_kind {
    const char *command;
    enum { OF_NOTHING, OF_RECORDING, OF_TWO_RECORDINGS, OF_RECORDING_OR_DUMP, OF_NAME } subject;
    const char *flags; /* each with a space on both sides */
    bool replays;
    bool changes; /* its answer may be another at any time */
};

/* NULL, with a problem, if it may not be asked. */
const struct question_kind *question_check(const struct asking *asking, const json_t *question,
                                           struct problem *problem);
bool question_start(const struct asking *asking, const json_t *question, struct child *child, struct problem *problem);

/* From 0 to 1, or negative if the child has told of none. */
double question_progress(const struct child *child);
/* Waits for the child's end, frees it, and appends {"result": ...} or {"error": "..."}. False for an error. */
bool question_finish(struct child *child, struct buffer *answer);
void question_append_error(struct buffer *answer, const char *message);
