/* A question is what the page asks: a JSON array of a command's name, its operands, and then flags as --name=value. Its
 * answer is what that command prints with --json. Only commands and flags that read may be asked for, and no file but
 * the heap dumps that the user named. */
#pragma once

#include "base/child.h"

#include <jansson.h>

struct question_context {
    const char *store;
    const json_t *dumps; /* an array of absolute paths */
};

struct question_kind {
    const char *command;
    /* The second of two dumps comes as --diff=FILE. */
    enum { OF_NOTHING, OF_RECORDING, OF_TWO_RECORDINGS, OF_RECORDING_OR_DUMP, OF_TWO_DUMPS, OF_NAME } subject;
    const char *flags; /* each with a space on both sides */
    bool replays;
    bool changes;    /* its answer may be another at any time */
    bool has_batch;  /* one process can answer all questions about one subject at one instant; see cli/heap/batch.h */
    bool lacks_json; /* as a flag, since its batch prints nothing else */
};

/* NULL, with a problem, if it may not be asked. */
const struct question_kind *question_check(const struct question_context *asking, const json_t *question,
                                           struct problem *problem);
/* NULL unless it compares two dumps. */
const char *question_earlier_dump(const json_t *question);
bool question_start(const struct question_context *asking, const json_t *question, struct child *child,
                    struct problem *problem);

/* For a kind that has a batch: the question that starts the process, which the caller releases. */
json_t *question_batch(const json_t *question);
bool question_start_batch(const struct question_context *asking, const json_t *question, struct child *child,
                          struct problem *problem);
/* Asks such a process. If it has ended, that shows as the end of its output. */
void question_send(const json_t *question, const struct child *child);
/* Moves its answer, if that is whole, to `answer`. */
bool question_take_line(struct child *child, struct buffer *answer, bool *has_result);
/* Whether it has printed more than an answer may have, and must be ended. */
bool question_overflows(const struct child *child);

/* From 0 to 1, or negative if the child has told of none. */
double question_progress(const struct child *child);
/* Waits for the child's end, frees it, and appends {"result": ...} or {"error": "..."}. False for an error. */
bool question_finish(struct child *child, struct buffer *answer);
void question_append_error(struct buffer *answer, const char *message);
