/* The hunt of a whole suite of tests that share a class path. A process can run one. */
#pragma once

#include "analysis/hunt/hunt.h"
#include "analysis/suite/selection.h"

struct suite_options {
    /* For the test runner without arguments. `trials` is for each test, `seconds` for all; either may be unlimited. */
    struct hunt_options hunting;
    /* If both are: the least time for the search, which then follows from the number of tests. */
    double default_seconds;
    const json_t *classes;
    struct test_selection selection;
    size_t part, parts; /* the classes that have tests are dealt out in turn */
    bool varies_order;
    bool mixes_classes; /* or else each has a JVM of its own, where no other can pollute it */
    void (*show_progress)(uint64_t done, uint64_t total, const char *unit);
};

/* Returns {tests, orders}, as docs/hunt-reference.md has them, or NULL. A signal that base/waiting.h catches ends it
 * early. */
json_t *suite_hunt(const struct suite_options *options, struct problem *problem);

/* A member of `tests` that has every field, for a test that has not run. */
json_t *suite_blank_test(const char *name);
