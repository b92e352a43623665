/* The files that a command line names. */
#pragma once

#include <stdbool.h>

/* It takes its name only when it is whole, so a failure leaves an older one as it was. */
struct result_file {
    int descriptor;
    const char *path;
    char *temporary; /* NULL if `path` is written directly, as a pipe or a device is */
};

/* Only its owner can read a new file. Exits with a message if it cannot be created. */
struct result_file result_file_open(const char *path);
/* Keeps or discards it. Exits with a message if it cannot be kept. */
void result_file_close(struct result_file *file, bool keep);

/* A descriptor of a file that a command reads. Exits with a message if there is none. */
int input_file_open(const char *path);
