/* The time, and waits that a signal can end in good order. */
#pragma once

#include "base/problem.h"

/* From any fixed instant. */
double waiting_seconds(void);

/* From now on SIGINT, SIGTERM and SIGHUP only end waits, unless they were being ignored. */
void waiting_catch_signals(void);
bool waiting_is_interrupted(void);
/* False, with a problem, once one of those has come. */
bool waiting_may_go_on(struct problem *problem);
bool waiting_sleep(double seconds, struct problem *problem);
/* Ends the process by the signal that came, if one did. */
void waiting_pass_signal_on(void);
