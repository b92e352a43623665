/* The data races of a replay, one for each field, with both stacks.
 *
 * Keeping a stack for every access would cost more than all the rest, so the first run finds the earlier ticks and a
 * second, which ends at the last of them, fetches their stacks. A process has one report. */
#pragma once

#include "vm/observer.h"

#include <jansson.h>
#include <stdio.h>

/* For both runs. */
struct observer *race_report_observer(bool with_benign);

/* Each of these comes before its run, with the machine at its first stop point. */
void race_report_begin_search(void);
/* Returns the tick that the run must pass; 0 if there are no races. */
uint64_t race_report_begin_stacks(void);

size_t race_report_count(void);
json_t *race_report_json(void);
/* These take what that returns. The first adds the races of a later stretch of the run. */
void race_report_merge(json_t *races, const json_t *later);
void race_report_print(FILE *stream, const json_t *races);
