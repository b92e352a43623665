/* Whose turn it is when nobody chooses: that of the thread which has waited longest, unless it is held.
 *
 * A held thread is runnable, and waits while any thread that is not held can run. One hold thus stands for all the
 * switches that it takes to let the others get on, however many those are in a run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Before each run. */
void turns_forget(void);
/* Ends its hold, if it has one. */
void turns_begin(uint32_t thread);
bool turns_has_had_one(uint32_t thread);
/* Turns are numbered from 1; 0 if it has had none. */
uint64_t turns_last(uint32_t thread);
/* One of `threads`, which are not none. */
uint32_t turns_next(const uint32_t *threads, uint32_t count);
/* Makes it the one that has waited longest. */
void turns_favour(uint32_t thread);

void turns_hold(uint32_t thread);
bool turns_is_held(uint32_t thread);
void turns_release(uint32_t thread);
void turns_release_all(void);
/* For how many nanoseconds some thread has been held without a break; -1 if none is held. */
int64_t turns_held_nanos(void);
