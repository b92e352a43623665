/* --rerun, and --from a recording that a hunt of tests made. */
#pragma once

#include "analysis/hunt/hunt.h"
#include "cli/flags.h"

#include <jansson.h>

/* Returns the invocation with the flags that such a recording stands for: its tests and, for --rerun, the rules by
 * which it failed. It lives as long as the process. Exits with a message if the recording does not serve. */
const struct invocation *hunted_recording_resolve(const struct invocation *invocation);
/* After that, what --rerun is to follow; or NULL. */
const struct kept_plan *hunted_recording_plan(void);
/* The same for the find of a system: see analysis/system/stored_faults.h. */
const json_t *hunted_recording_system_plan(void);
