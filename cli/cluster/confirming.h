/* --confirm: runs the cells that are for HotSpot. No other command ever runs one. */
#pragma once

#include "cli/flags.h"
#include "cli/java/word_list.h"
#include "cluster/sweep/result_table.h"

/* A recording's JAVA_ARGS. It also enters that run's directory, and sets JAVA_HOME to a JDK like its own. */
typedef struct word_list (*program_finder)(const struct invocation *invocation, const char *recording);

/* Before any cell runs. Exits with a message if a program cannot be run again. */
void confirming_prepare(const struct invocation *invocation, const Experiment *experiment, program_finder find);
bool confirming_run(struct result_table *results, struct cell_range range, struct problem *problem);
