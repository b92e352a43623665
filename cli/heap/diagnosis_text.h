/* The report of `oom` as one screen for people. */
#pragma once

#include <jansson.h>

/* Releases the report. */
void diagnosis_text(json_t *report);
/* The same for the comparison of two dumps. */
void diagnosis_text_of_growth(json_t *report);
