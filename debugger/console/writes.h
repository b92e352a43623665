/* Watching the writes of a field or an element. */
#pragma once

#include "debugger/console/commands.h"
#include "debugger/core/location.h"

struct write_watch {
    struct moment_watcher watcher;
    struct lvalue place; /* without its `field`. Its holder is 0 for that field of any object */
    uint32_t shape;      /* of the holder */
    char class_name[LOCATION_NAME_BYTES], field_name[LOCATION_NAME_BYTES]; /* empty for an element */
};

/* For an expression in the frame that the user looks at, or for Class.field. If the place is a local variable, the
 * watcher is not set up. */
bool write_watch_begin(struct write_watch *watch, const char *text);
/* Prints "old -> new" for the write that the machine is at. */
void write_watch_display(const struct write_watch *watch);
