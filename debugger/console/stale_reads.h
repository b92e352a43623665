/* The reads that a hunt made stale. Memory shows the latest store, so without a word such a read would look wrong. */
#pragma once

#include "debugger/console/commands.h"

/* Prints a line about a MOMENT_STALE_READ that the machine is at. */
void stale_read_announce(const struct occurrence *read);
