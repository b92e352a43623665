/* A copy of the process that works beside the running program, which must not notice it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As `copy`, which is fork or its like, for the program's own thread. The copy has no descriptor but `output`, unless
 * that is -1, as its standard output. The original goes on only then, so what the program closes is closed. */
pid_t hidden_copy_start(pid_t (*copy)(void), int output);
/* From any thread, once it has been waited for. */
void hidden_copy_forget(pid_t process);
/* For whoever tells the program of processes. */
bool hidden_copy_is(pid_t process);
