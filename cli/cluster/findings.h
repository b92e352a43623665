/* How sweep and results print a sweep: as a table with recommendations, --json or --csv, and as --plots. */
#pragma once

#include "cli/flags.h"
#include "cluster/sweep/ledger.h"

/* Exits with a message if those options cannot be met; better before a long sweep than after it. */
void findings_prepare(const struct invocation *invocation);

void findings_print(const struct invocation *invocation, const struct ledger *ledger);
