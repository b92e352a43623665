/* Finds the locks of java.util.concurrent that threads hold. Nothing leads from a thread to them, so it is a search. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/values.h"

/* An Object[] of those that are strongly reachable, in an order that is the same under every collector. Runs no Java;
 * null with an exception pending. */
jref synchronizers_held(void);
