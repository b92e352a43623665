/* A stretch of a trace as JSON of a bounded size, however much happened. docs/web-reference.md has the fields. */
#pragma once

#include "analysis/activity/trace.h"

#include <jansson.h>

json_t *activity_window(const struct activity *activity, uint64_t from, uint64_t to, size_t most_lanes);
