/* The pauses in a log that HotSpot wrote with -Xlog:gc. */
#pragma once

#include <jansson.h>

/* Adds their number, their sum and the longest to the report, or nothing if the log cannot be read. */
void hotspot_pauses_add(json_t *report, const char *log);
