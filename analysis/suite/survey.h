/* The one plain run that each test of a suite gets, which shows whether a hunt of it could find anything. */
#pragma once

#include "analysis/hunt/trial.h"

#include <jansson.h>

/* Runs it from the gate. The result has:
 * - `refusal`, why it cannot be hunted, and then nothing else
 * - `fails`: the test or another of its threads did
 * - `threads`, and `varies`: it started a thread, or used something else that a trial may vary
 * - `ticks` that it would take with no hurry, and the CPU `seconds` that it took
 * - `parts`, the names of its invocations or dynamic tests, which only a run reveals */
json_t *survey_test(const char *test, const struct trial_rules *rules);

/* Runs a few tests, and has the stage's next boot load and link what they did, for all tests to share. */
void survey_warm_up(const json_t *tests, const struct trial_rules *rules);
