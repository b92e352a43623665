/* A suite's result for people, and for CI servers. Both are made from its JSON, which may come from another node. */
#pragma once

#include <jansson.h>
#include <stdio.h>

struct suite_totals {
    size_t tests, failing, known, clean, set_aside, not_hunted;
};

struct suite_totals suite_report_totals(const json_t *result);
/* flaky, order, fails, known, clean, set-aside or not-hunted. */
const char *suite_report_outcome(const json_t *test);
void suite_report_print(FILE *stream, const json_t *result);
/* In the format of Ant and Surefire. A known failure and a test that was not hunted are skipped ones. */
void suite_report_print_xml(FILE *stream, const json_t *result);
