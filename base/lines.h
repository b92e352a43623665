/* The lines of a file that a person typed, however they end, without what means nothing: invisible marks, blanks at
 * both ends, empty lines, comments from a # that starts a word, and quotes around words. Unicode's other spaces become
 * plain ones. What is in quotes stays as it is. */
#pragma once

#include "base/problem.h"

#include <stdio.h>

enum { LINE_BYTES_LIMIT = 64 << 10 };

struct lines {
    size_t number; /* of the last line, from 1 */

    const char *path;
    FILE *file;
    char *line;
    const char *fault;
};

/* `path` must outlive it. */
bool lines_open(struct lines *lines, const char *path, struct problem *problem);
/* Valid, and the caller's to change, until the next call. NULL at the end, or after a failure. */
char *lines_next(struct lines *lines);
/* Reports that failure. */
bool lines_close(struct lines *lines, struct problem *problem);

/* Does to one line, in place, what lines_next does. */
char *lines_clean(char *line);
/* Cuts the blanks off both ends, in place. */
char *lines_trim(char *text);
