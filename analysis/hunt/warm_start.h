/* A warm start: before the snapshot, the libraries' classes that the first trials initialised are initialised, and the
 * instructions that they ran are resolved and compiled. Most of a late trial would otherwise be that work.
 *
 * Java initialises no class early, so a warm trial is only a guess. What it finds counts once a cold one repeats it. */
#pragma once

#include "vm/inspect/classes.h"

/* Between these two, it learns from the trials that run. */
void warm_start_begin_learning(void);
void warm_start_end_learning(void);
void warm_start_note_initialisation(const struct class *class);
/* After a trial. */
void warm_start_take_stock(void);

/* For trial_prepare. */
void warm_start_prepare(void);
/* Once the probes are selected. */
void warm_start_compile(void);
