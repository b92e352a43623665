/* Questions that are being answered in the background, and the answers that are kept. Nothing here waits.
 *
 * The page asks again and again until it has its answer. A job that nobody asks for any more runs on, unless one that
 * is wanted needs its place. */
#pragma once

#include "cli/web/question.h"

struct jobs {
    const struct question_context *asking;
    size_t replay_limit; /* at once */
    struct buffer list;
    struct buffer idle; /* batch processes that wait for another question, the oldest first */
};

/* Appends the answer as question_finish gives it, or {"progress": share or null, "queued": bool, "seconds": N}. Answers
 * are kept by the question and `version`, which stands for the state of its subject. */
void jobs_ask(struct jobs *jobs, const json_t *question, const char *version, struct buffer *reply);
/* Appends a struct pollfd for each child. */
void jobs_watch(const struct jobs *jobs, struct buffer *descriptors);
/* Reads what the children have printed, starts what can start, and forgets what must go. */
void jobs_advance(struct jobs *jobs);
void jobs_free(struct jobs *jobs);
