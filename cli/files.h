/* The files that a command line names. */
#pragma once

#include "base/bytes.h"
#include "base/whole_file.h"

struct result_file {
    struct whole_file whole;
    const char *path;
};

/* Only its owner can read a new file. Exits with a message if it cannot be created. */
struct result_file result_file_open(const char *path);
/* Keeps or discards it. Exits with a message if it cannot be kept. */
void result_file_close(struct result_file *file, bool keep);
/* Writes all of it at once, and keeps it. */
void result_file_fill(struct result_file *file, struct span content);

/* A descriptor of a file that a command reads. Exits with a message if there is none. */
int input_file_open(const char *path);
