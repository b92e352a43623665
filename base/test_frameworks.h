/* Knows the libraries that run tests, assert and mock. A failure is seldom theirs, so reports look past their frames.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The main class of a hunt of tests. Its arguments name them, as CLASS or CLASS#METHOD. */
#define JUNIT_RUNNER "reprise.JUnitRunner"

/* Where the runner's arguments begin among the words of a recorded command; `count` if it runs no tests. */
size_t test_frameworks_first_test(char *const *words, size_t count);

/* `class_name` is as in a class file: org/junit/Assert. */
bool test_frameworks_have(const char *class_name);
