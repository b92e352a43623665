/* The classes that reprise adds to java.base. The build compiles them from the folder of that name.
 *
 * The live world gives them out like the image's, so a recording has its own copy, and they can change without a new
 * machine revision. Their natives cannot. */
#pragma once

#include "vm/world/world.h"

struct own_class {
    const char *name; /* NULL ends the table */
    struct world_bytes bytes;
};

extern const struct own_class own_classes[];
