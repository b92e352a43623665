/* Knows the libraries that run tests, assert and mock. A failure is seldom theirs, so reports look past their frames.
 */
#pragma once

#include <stdbool.h>

/* `class_name` is as in a class file: org/junit/Assert. */
bool test_frameworks_have(const char *class_name);
