/* A progress bar with the time that is left, on standard error if that is a terminal. */
#pragma once

#include <stdint.h>

/* The first call starts the clock; what is done by then does not count towards the pace. */
void progress_show(uint64_t done, uint64_t total, const char *unit);
/* Wipes the bar, if there is one. */
void progress_end(void);
