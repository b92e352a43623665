/* The plan that a hunted recording keeps beside its finding, to be followed again by code that has changed. */
#pragma once

#include "analysis/hunt/hunt.h"

#define STORED_PLAN_FIELD "plan"

/* `rules` are the hunt's flags that decide what fails. JSON's null for a plan that is too long to keep. */
json_t *stored_plan_json(const struct kept_plan *kept, json_t *rules);
/* Into a plan that is all zero. False for anything but the above. */
bool stored_plan_read(const json_t *stored, struct kept_plan *kept);
