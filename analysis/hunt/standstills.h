/* Decides when threads that all wait are deadlocked, though timers keep waking some of them. */
#pragma once

#include "analysis/hunt/verdict.h"

/* At the start of a run. */
void standstills_begin(void);
/* A thread that the program waits for has got a turn. */
void standstills_note_turn(void);
/* Each time that no thread can run and none is ready, so that the clock must jump. True with a deadlock's verdict. */
bool standstills_judge(struct verdict *verdict);
