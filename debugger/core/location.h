/* Places in code as users write them. They go by names, so they hold before their classes are loaded. */
#pragma once

#include "base/problem.h"
#include "debugger/core/moment.h"

enum { LOCATION_NAME_BYTES = 256 };

struct location {
    char name[LOCATION_NAME_BYTES];   /* of a class, or of a source file */
    char method[LOCATION_NAME_BYTES]; /* empty if it has a line; * for all */
    int line;
};

/* Takes Class:LINE, File.java:LINE, Class.method and Class.*. */
bool location_parse(const char *text, struct location *location, struct problem *problem);
/* False if the run never loads its class; or if those that are loaded now lack the code, and no other can have it. */
bool location_check(const struct location *location, struct problem *problem);

/* For a watcher's `wants_bytecode`. A method's place is its first bytecode, and a line's where the line begins. */
bool location_has_bytecode(const struct location *location, struct method *method, uint32_t offset);
bool location_is_reached(const struct location *location, const struct occurrence *arrival);
