/* A row's configuration in the words of the recording's own `java`. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Whether HotSpot of that version knows this option of reprise's heap. Any other word it is taken to know. */
bool java_flags_knows(const char *option, unsigned jdk);
/* Whether the option chooses a collector. */
bool java_flags_chooses_collector(const char *option);

/* Whether HotSpot has the row's collector and flags. */
bool java_flags_exist(const json_t *row);
/* The least heap to advise: HotSpot's collectors need more room than the recording's smallest, and so may the next run.
 */
double java_flags_safe_heap(const json_t *row);
/* As one text, with a heap no smaller than that. */
json_t *java_flags_of(const json_t *row);
/* As reprise's `record` and `run` take it. */
json_t *java_flags_for_reprise(const json_t *row);
