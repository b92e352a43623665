/* Print statements after the fact: `replay --log` and `--trace`. */
#pragma once

#include "replay/replayer.h"

/* Before the replay, also outside the sandbox. The first takes PLACE=EXPRESSION, the second Class.method. */
bool logging_add_expression(const char *text, struct problem *problem);
bool logging_add_trace(const char *text, struct problem *problem);

/* False if a place's class is not in the run. */
bool logging_check(struct problem *problem);
/* Runs a replayer that has listening_observer to its end, as replayer_run does. */
enum replay_outcome logging_run(struct replayer *replayer);
/* Afterwards: explains, one at each call, the places that were never reached. False when there are no more. */
bool logging_next_unreached(struct problem *problem);
