/* Learns from a run of Maven or Gradle how each module's tests are started. The build needs no edit. */
#pragma once

#include "base/bytes.h"
#include "cli/java/word_list.h"

/* Tests that run in one JVM. */
struct test_module {
    char *directory;            /* NULL for the present one */
    struct word_list variables; /* each NAME=VALUE */
    struct word_list classes, included, excluded, tags;
    struct word_list java; /* JAVA_ARGS without a program */
    bool forks_each_class;
};

/* Runs the command, with its output on standard error, and appends a struct test_module for each JVM of tests. Exits
 * with a message if it fails or has none. */
void build_modules_find(char *const *command, size_t length, struct buffer *modules);
