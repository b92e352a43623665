/* The host of a debugger's simulated world: it has the JDK's classes and the image file that holds them, which calls
 * may need although the run did not. It makes no system call once it is created, and refuses all else. */
#pragma once

#include "base/problem.h"
#include "vm/world/world.h"

/* NULL, with the problem set, if the JDK cannot be read. A process has one, so this ends any earlier. */
struct world *jdk_world_create(const char *java_home, struct problem *problem);
