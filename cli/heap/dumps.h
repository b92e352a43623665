/* Heap dumps as the commands meet them: in place of a recording, and under -XX:+HeapDumpOnOutOfMemoryError. */
#pragma once

#include "analysis/heap/graph.h"
#include "cli/flags.h"
#include "vm/observer.h"

/* False if the first operand is to be taken for a recording. Exits with a message if it is a dump that cannot be read,
 * or if one of the flags that need a recording is given. */
bool dumps_read_source(const struct invocation *invocation, flag_set needing_recording, struct heap_graph *graph);

/* For a live run: writes a dump at the first OutOfMemoryError, if the options ask for that. */
struct observer *dumps_observer(void);
