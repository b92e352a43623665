/* The stacks from which a recording's steps on its connections were taken. Finding them takes a replay. */
#pragma once

#include "analysis/timeline/traffic.h"
#include "cli/flags.h"
#include "store/store.h"

#include <jansson.h>

/* For steps of one recording, in their order: an array with an array of frames for each. Exits with a message if the
 * replay fails. */
json_t *traffic_stacks(const struct invocation *invocation, const struct recording_key *recording,
                       const struct traffic *traffic, const size_t *steps, size_t count);
