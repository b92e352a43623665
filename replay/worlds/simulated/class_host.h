/* A host for the simulated world inside a sandbox. A program that runs past its recording's end may need classes that
 * it had not loaded yet: this has the JDK's, and those of the jars and folders that the recorded run used, as they are
 * on this machine now. It refuses all else, and makes no system call. */
#pragma once

#include "store/store.h"
#include "vm/world/world.h"

/* Before the sandbox begins, for a replay that is taken over at `tick`. It lives as long as the process.
 * `jdk_home` is a JDK of the recording's version, or NULL. */
struct world *class_host_create(struct chunk_source *source, uint64_t tick, const char *jdk_home);

/* For `reopen` among the simulated world's options. */
const char *class_host_open_path(int64_t descriptor);
