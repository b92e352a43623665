/* This side of the test runner in analysis/hunt/runner, for a machine that many tests share.
 *
 * That machine is paused at the gate, where the runner is about to ask what it is to do. So whatever runs on from
 * there, in this process or in a fork, gets the request that was made last. */
#pragma once

#include "analysis/hunt/stage.h"

#include <jansson.h>

/* Gives the stage its gate, and takes over the runner's standard input and output. */
void runner_prepare(struct stage_options *options);

/* The verbs are in Request.java. `names` is an array of strings. */
void runner_request(const char *verb, const json_t *names);
/* Has the runner link, behind the gate, what an option of analysis/hunt/warmup.h names. */
void runner_link_ahead(const char *option);

/* A kind is class, test or broken in a list; started, passed or failed in a report; and end in both. */
struct runner_report {
    const char *kind, *test, *detail;
};

/* NULL for nobody. */
void runner_listen(void (*hear)(const struct runner_report *report));

/* Brings the machine to the gate, with a request for it. Threads that start from there on are the program's. */
bool runner_begin(const char *verb, const json_t *names, struct problem *problem);
