/* A row's configuration in the words of the recording's own `java`. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Whether it is -Xms, -Xmx or another name for them. */
bool java_flags_sizes_heap(const char *option);
/* Whether a recorded option gives way to those of java_flags_of: it is for the heap or its log, or HotSpot lacks it. */
bool java_flags_replace(const json_t *row, const char *option);

/* Whether HotSpot has the row's collector and flags. */
bool java_flags_exist(const json_t *row);
/* The least heap to advise: HotSpot's collectors need more room than the recording's smallest, and so may the next run.
 */
double java_flags_safe_heap(const json_t *row);
/* As one text, with the recording's own GC flags as far as they held in its replays, and with a heap no smaller than
 * that. */
json_t *java_flags_of(const json_t *row);
/* As reprise's `record` and `run` take it. */
json_t *java_flags_for_reprise(const json_t *row);
