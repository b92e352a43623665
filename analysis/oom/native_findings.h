/* The findings outside the heap: blocks of memory and descriptors, by the line that took them. */
#pragma once

#include "analysis/oom/finding.h"

/* Appends a struct oom_finding for each line that matters, the largest first, and leaves the judgement to the caller.
 */
void native_findings_add(struct buffer *findings, const struct evidence *evidence);

/* All that the process spends outside the heap, by kind. */
json_t *native_findings_totals(const struct evidence *evidence);
