/* How sweep and results print a sweep: as a table with recommendations, --json or --csv, and as --plots. */
#pragma once

#include "cli/flags.h"
#include "cluster/sweep/result_table.h"

/* Exits with a message if those options cannot be met; better before a long sweep than after it. */
void sweep_output_prepare(const struct invocation *invocation);

void sweep_output_print(const struct invocation *invocation, const struct result_table *results);
