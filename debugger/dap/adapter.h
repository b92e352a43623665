/* A server of the Debug Adapter Protocol, on standard input and output. */
#pragma once

#include "replay/log/instant.h"

#include <jansson.h>

/* For travel_options. */
bool dap_has_request(void);

/* `sources` is an object from the names of source files to arrays of their paths, and `folders` one from a path to
 * the folder of its package, as in "com/example/", where that is known. `at` is where to begin, or NULL. */
void dap_serve(json_t *sources, const json_t *folders, const struct instant *at);
