/* What the program prints in a trial. A line that the rules take for a failure ends it. */
#pragma once

#include <stddef.h>

/* For struct simulated_options. */
void trial_output_note(int descriptor, const char *bytes, size_t length);
/* The last lines. */
const char *trial_output(void);
/* At the end: a line without a line feed that is a failure, or NULL. */
const char *trial_output_failing_rest(void);

/* The first of what the current thread prints from now on. */
void trial_output_begin_excerpt(void);
const char *trial_output_excerpt(void);
