/* The source files that the console, an editor or the page is to show. The debugger cannot look for them from inside
 * the sandbox. */
#pragma once

#include "base/problem.h"

#include <jansson.h>

/* An object from the name of each source file below these folders, which colons separate, to an array of its paths. */
json_t *source_index(const char *folders);
/* False if it is a Java file that declares another package than that of `wanted`, as in com/example/Shop.java. */
bool source_index_fits(const char *path, const char *wanted);
/* An object from the path of each Java file to the folder of the package that it declares, as in "com/example/". */
json_t *source_index_folders(const json_t *index);
/* For com/example/Shop.java: the only such path, or else the only file of that name, if it fits. NULL with a problem
 * rather than a guess, which would show the lines of another class. */
const char *source_index_choose(const json_t *index, const char *wanted, struct problem *problem);
/* Warns of each folder of --source that is not there. `folders` may be NULL. */
void source_index_check(const char *folders);
