/* The live world: the one that asks the host. A process has at most one at a time, since it takes over signals. */
#pragma once

#include "vm/world/world.h"

#include <sys/stat.h>

/* Opens the class image of the JDK at `java_home`. Returns NULL, with the reason in `error`, if that is missing,
 * unreadable or not an image. Ignores SIGPIPE from here on. Calls nothing of the machine and needs no arena. */
struct world *live_world_create(const char *java_home, char *error, size_t error_size);

/* Before a world is asked about the platform: a text, such as an option, by which the program may name a file. If one
 * or the working directory goes beyond ASCII while the locale does not, paths are taken to be in UTF-8. HotSpot could
 * not open them at all. */
void live_expect_path(const char *text);

/* From now on this process is described as the `java` of that JDK with these arguments, all of which must stay. */
void live_pose_as_java(const char *java_home, char *const *arguments, size_t count);

/* Names the file that the run is recorded in. Reading it makes it longer, so to the program it ends where it did when
 * it was opened. */
void live_set_recording_file(struct world *interface, const struct stat *status);

/* Closes what the program left open, but not the standard streams, and restores the signals' actions. Takes NULL. */
void live_world_destroy(struct world *interface);

/* Whether this host thread is one that runs the code of JNI libraries. Safe in a signal handler. */
bool live_is_in_native_code(void);
