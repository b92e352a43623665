/* The file that describes a system to `hunt --system`: see docs/systems-reference.md. */
#pragma once

#include "analysis/system/system.h"

struct system_file {
    struct system system;
    const char *fail_on, *fail_on_throw; /* or NULL */
};

/* The rules that hold where a file or a flag says nothing. */
struct system system_file_defaults(void);

/* Enters the file's folder. Exits with a message that names the line. What it fills in lives as long as the process. */
void system_file_read(const char *path, struct system_file *file);

/* A list such as "default, io-error". `where` begins the message with which it exits. */
unsigned system_file_faults(const char *list, const char *where);
