/* The threads of the machine as it stands, for scripts. vm/inspect/thread_dump.h has them for people. */
#pragma once

#include "vm/inspect/threads.h"

#include <jansson.h>

json_t *threads_name_json(const struct thread *thread);
/* An array of frames, the innermost first. */
json_t *threads_stack_json(const struct thread *thread);

/* tick, threads and deadlocks. */
json_t *threads_json(void);
