/* Tests that are written with jcstress's annotations. They share one boot, and each is hunted in a fork. */
#pragma once

#include "analysis/hunt/hunt.h"

#include <stdio.h>

#define STRESS_RUNNER "reprise.StressRunner"

/* `classes` are names of tests, or of classes that have some within. Returns an array with an entry for each test, as
 * docs/memory-model.md has it; or NULL. */
json_t *stress_hunt(const struct hunt_options *options, const json_t *classes,
                    void (*show_progress)(uint64_t done, uint64_t total), struct problem *problem);

/* Whether a test has had an outcome that is forbidden, or an error. */
bool stress_has_failed(const json_t *test);
void stress_print(FILE *stream, const json_t *tests);
