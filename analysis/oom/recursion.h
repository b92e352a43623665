/* Explains a StackOverflowError. */
#pragma once

#include <jansson.h>

/* The report of `reprise oom` for the running thread, whose stack is full. */
json_t *recursion_report(void);
