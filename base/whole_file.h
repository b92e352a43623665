/* Writing a file so that it takes its name only when it is whole. However the process ends before that, an older file
 * of that name is as it was, and no part of the new one is left. Pipes, devices and names of open descriptors, such as
 * /dev/stdout, are written directly. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum whole_file_mode {
    WHOLE_FILE_REPLACE, /* through a symbolic link, it replaces the link's target */
    WHOLE_FILE_NEW,     /* fails with EEXIST if anything has that name */
};

struct whole_file {
    int descriptor;
    enum whole_file_mode mode;
    char target[PATH_MAX];    /* empty if it is written directly */
    char temporary[PATH_MAX]; /* empty while the file has no name */
    pid_t janitor;            /* the process that removes `temporary` if this one ends, or 0 */
    int janitor_pipe;
};

/* Only its owner can read the file. False with errno set. */
bool whole_file_open(struct whole_file *file, const char *path, enum whole_file_mode mode);
/* Gives it its name if `is_whole`, and else discards it and leaves errno alone. Returns whether it is kept. */
bool whole_file_close(struct whole_file *file, bool is_whole);
