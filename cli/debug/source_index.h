/* The source files that the console, an editor or the page is to show. The debugger cannot look for them from inside
 * the sandbox. */
#pragma once

#include "base/problem.h"

#include <jansson.h>

/* An object from the name of each source file below these folders, which colons separate, to an array of its paths. */
json_t *source_index(const char *folders);
/* For com/example/Shop.java: the only such path, or else the only file of that name. NULL with a problem rather than a
 * guess, which would show the lines of another class. */
const char *source_index_choose(const json_t *index, const char *wanted, struct problem *problem);
/* Warns of each folder of --source that is not there. `folders` may be NULL. */
void source_index_check(const char *folders);
