/* The compiled tiers: x86-64 code for the methods that run most. The baseline compiler takes one pass, and its code
 * keeps a profile, by which the optimiser compiles the hottest methods again.
 *
 * Nothing that Java or a recording can see depends on them. Ticks, stop points, frames, stack depth and allocations are
 * the interpreter's, so which methods are compiled may differ between a run and its replay. */
#pragma once

#include "vm/classes/class.h"

/* What follows from vm/tiers.h, the arguments of `java` and the processor. Compiled code depends on it. */
struct compiler_settings {
    uint32_t threshold, optimiser_threshold; /* 0 means never */
    uint32_t exit_every;
    bool has_vectors, prints;
    uint16_t unused;
};

extern struct compiler_settings compiler_settings;
/* Nothing is counted or compiled meanwhile, but what is compiled runs. */
extern bool compiler_is_resting;

void compiler_initialise(void);
void compiler_adopt_settings(void);

/* Counts one entry, round or wrong guess, and returns whether the method has been compiled now. Never collects. */
bool compiler_warm(struct method *method);
/* Has the baseline compiler take it now. False if all code has been discarded instead, for lack of room. */
bool compiler_compile(struct method *method);

/* Has a thread's frames go on in the interpreter. It must come with any change to their slots but a collector's, since
 * optimised code knows what it has left there. */
void compiler_leave_frames(const struct thread *thread);
/* Throws all compiled code away; frames that were in it go on in the interpreter. */
void compiler_discard(void);
