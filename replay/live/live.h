/* The live world: the one that asks the host. A process has at most one at a time, since it takes over signals. */
#pragma once

#include "vm/world/world.h"

/* Opens the class image of the JDK at `java_home`. Returns NULL, with the reason in `error`, if that is missing,
 * unreadable or not an image. Ignores SIGPIPE from here on. Calls nothing of the machine and needs no arena. */
struct world *live_world_create(const char *java_home, char *error, size_t error_size);

/* Closes what the program left open, but not the standard streams, and restores the signals' actions. Takes NULL. */
void live_world_destroy(struct world *world);

/* Whether this host thread is one that runs the code of JNI libraries. Safe in a signal handler. */
bool live_is_in_native_code(void);
