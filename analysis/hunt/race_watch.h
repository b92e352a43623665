/* The data races in the program's own code that trials under the race detector come upon. */
#pragma once

#include "analysis/races/detector.h"

/* Lists the race among the hunt's, if it is one of those. Under --fail-on-race it ends the trial. */
void race_watch_note(const struct race *race);
