/* The threads of a dump: their stacks, what their frames hold, and the locks of java.util.concurrent. */
#pragma once

#include "analysis/heap/inspector.h"

/* The document of `reprise stack`, as docs/heap.md describes it for a dump. */
json_t *dump_threads_json(struct inspector *inspector);
