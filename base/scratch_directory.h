/* A private directory under $TMPDIR. That is on a node's own disk, as a store must be. */
#pragma once

#include "base/problem.h"

#include <limits.h>

struct scratch {
    char path[PATH_MAX]; /* absolute */
};

/* $TMPDIR, or /tmp if that is unset or empty. */
const char *scratch_parent(void);

bool scratch_create(struct scratch *scratch, struct problem *problem);
/* With all that is in it. */
void scratch_remove(const struct scratch *scratch);
