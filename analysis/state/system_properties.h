/* The system properties of the machine as it stands. */
#pragma once

#include <jansson.h>

/* An object of those whose names and values are strings. The caller owns it. */
json_t *system_properties_json(void);
