/* Finds the locks of java.util.concurrent that threads hold. Nothing leads from a thread to them, so it is a search. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/objects/value.h"

struct synchronizers {
    jref *items; /* free with meta_free */
    uint32_t count, capacity;
};

/* Never collects, so observers may use it. */
struct synchronizers synchronizers_find(void);

/* An Object[] of those that are strongly reachable, in an order that is the same under every collector. Runs no Java;
 * null with an exception pending. */
jref synchronizers_held(void);
