/* The clock of the collector's log and beans: modelled time, and the time for which the program was idle or waited
 * for a concurrent collector.
 *
 * After each wait in which no thread could run, it is put forward to the recorded time of the wake. So a replay has the
 * same readings. No collector reads it. */
#pragma once

#include "vm/arena/text.h"

#include <stdint.h>

uint64_t uptime_nanos(void);
/* The same instant in milliseconds since 1970. */
uint64_t uptime_epoch_millis(void);
/* Appends it as 2024-05-01T12:00:00.000+0000. It is in UTC, so that a replay prints the same anywhere. */
void uptime_print_date(struct text *text);

/* The program has waited for concurrent work. */
void uptime_note_stall(uint64_t nanos);
/* Straight after an idle poll that had a wake. */
void uptime_note_wake(void);
