/* Print statements after the fact: `replay --log` and `--trace`. */
#pragma once

#include "replay/log/replayer.h"

/* Before the replay, also outside the sandbox. The first takes PLACE=EXPRESSION, the second Class.method. */
bool tracepoints_add_expression(const char *text, struct problem *problem);
bool tracepoints_add_trace(const char *text, struct problem *problem);

/* False if a place's class is not in the run. */
bool tracepoints_check(struct problem *problem);
/* Runs a replayer that has occurrences_observer to its end, as replayer_run does. */
enum replay_outcome tracepoints_run(struct replayer *replayer);
/* Afterwards: explains, one at each call, the places that were never reached. False when there are no more. */
bool tracepoints_next_unreached(struct problem *problem);
