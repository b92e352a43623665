/* The compiled tier: x86-64 code for the methods that run most.
 *
 * Nothing that Java or a recording can see depends on it. Ticks, stop points, frames, stack depth and allocations are
 * the interpreter's, so which methods are compiled may differ between a run and its replay. */
#pragma once

#include "vm/classes/class.h"

/* A method is compiled once it has been entered, or has gone round a loop, this often. 0 means never. */
enum { COMPILER_DEFAULT_THRESHOLD = 250 };

extern uint32_t compiler_threshold;

void compiler_initialise(void);
void compiler_set_threshold(uint32_t threshold);

/* Counts one entry, round or wrong guess, and returns whether the method has been compiled now. Never collects. */
bool compiler_warm(struct method *method);

/* Throws all compiled code away; frames that were in it go on in the interpreter. */
void compiler_discard(void);
