/* What has grown between two dumps, by holder. Their graphs need not exist at the same time. */
#pragma once

#include "analysis/oom/suspects.h"

/* Starts a history with the earlier one. */
struct history dump_growth_begin(const struct heap_graph *earlier);
/* The document that docs/heap.md describes. Frees the history. */
json_t *dump_growth_report(struct history *history, const struct heap_graph *later);
