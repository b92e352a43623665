/* A server of the Debug Adapter Protocol, on standard input and output. */
#pragma once

#include "replay/log/instant.h"

#include <jansson.h>

/* For travel_options. */
bool dap_has_request(void);

/* `sources` is an object from the names of source files to arrays of their paths. `at` is where to begin, or NULL. */
void dap_serve(json_t *sources, const struct instant *at);
