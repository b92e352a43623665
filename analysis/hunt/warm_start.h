/* A warm start: before the snapshot, the libraries' classes that earlier trials initialised are initialised, and the
 * instructions that they ran are resolved and compiled. Most of a late trial would otherwise be that work.
 *
 * Java initialises no class early, so a warm trial is only a guess. What it finds counts once a cold one repeats it. */
#pragma once

#include "analysis/hunt/plan.h"
#include "vm/inspect/classes.h"

/* Forgets all. From then on it hears of the classes that trials initialise. */
void warm_start_reset(void);
void warm_start_note_initialisation(const struct class *class);
/* After a trial: notes what that has resolved. */
void warm_start_take_stock(void);
/* Whether a trial has initialised a class of which no stock is taken. */
bool warm_start_has_news(void);
/* What warm trials have spent on classes that are not yet published, in ticks. */
uint64_t warm_start_waste(void);
/* What it has heard so far counts for the starts that are prepared from now on. */
void warm_start_publish(void);

/* For trial_prepare. */
void warm_start_prepare(void);

/* What to compile is learnt for each start, from trials that begin there with no heat. */
void warm_start_forget_heat(void);
void warm_start_note_heat(struct setting setting);
bool warm_start_knows_heat(struct setting setting);
/* Once the probes are selected. With `rests`, the compiler does no more unless a trial is unusually long. */
void warm_start_compile(struct setting setting, bool rests);
void warm_start_note_progress(uint64_t ticks);
