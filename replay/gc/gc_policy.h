/* Loading the shared object that --policy names. A recording stores its hash and never its path, so only the user's own
 * command line can make a process run it. */
#pragma once

#include "base/problem.h"

#include <stdint.h>

/* Lends the policy to the heap. */
bool gc_policy_load(const char *path, struct problem *problem);
/* Of the file that was loaded; 0 if none was. */
uint64_t gc_policy_hash(void);
