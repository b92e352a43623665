/* --fit: the cost model's prices from a sweep's rows. */
#pragma once

#include "cli/flags.h"

#include <jansson.h>

/* Writes the file, and prints the model's errors. Exits with a message if the rows do not suffice. */
void fitting_report(const struct invocation *invocation, const json_t *rows);
