/* The environment variables of the program and of its children. */
#pragma once

#include <stdint.h>

/* For the texts and the flags of a process_spawn. Both arrays end in NULL. The caller frees the result, but not its
 * texts. */
char **live_environment_of_child(char *const *given, int64_t flags);
