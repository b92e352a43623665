/* Loading the shared object that --policy names. A recording stores its hash and never its path, so only the user's own
 * command line can make a process run it. */
#pragma once

#include "store/problem.h"

#include <stdint.h>

/* Lends the policy to the heap, and gives a hash of the file that is not 0. */
bool gc_policy_load(const char *path, uint64_t *hash, struct problem *problem);
