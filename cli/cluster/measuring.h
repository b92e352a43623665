/* What `measure` and `limit` share with each other and with a sweep, which runs them. */
#pragma once

#include "cli/replaying.h"

#include <jansson.h>

struct tick_window {
    uint64_t from, to; /* the second is REPLAY_TO_THE_END if it is open */
};

/* Of WHEN or WHEN..WHEN; of NULL, all that the recording has. */
bool measuring_window(const char *text, struct store *store, const struct recording *recording,
                      struct tick_window *window, struct problem *problem);
/* The same for --window and the first operand. Exits with a message if it is wrong. */
struct tick_window measuring_given_window(const struct invocation *invocation);

/* A report with the `outcome`, and with its `cause` or the execution's `ticks` and `digest`. */
json_t *measuring_outcome(const struct replayer *replayer, enum replay_outcome outcome);
/* Prints the report as JSON or by `print`, releases it, and returns the exit status. */
int measuring_conclude(const struct replaying *replaying, const struct replayer *replayer, enum replay_outcome outcome,
                       json_t *report, void (*print)(json_t *report));
