/* The three interfaces as machine_attach bound them. These pointers are the host's: they are not in a snapshot, so no
 * copy of one may be kept across anything that can switch threads. */
#pragma once

#include "vm/observer.h"
#include "vm/scheduler.h"
#include "vm/world/world.h"

struct host_bindings {
    struct world *world;
    struct scheduler *scheduler;
    struct observer *observers;
    void *c_stack; /* of the caller of machine_run */
    const void *c_stack_bottom;
    size_t c_stack_bytes;
};

extern struct host_bindings host_bindings;
