/* Keeps a coordinator and its nodes on one processor. Only one of them runs at a time, and to wake a process on another
 * processor costs many times what a turn does; on a busy host it also means waiting in that one's queue. */
#pragma once

/* Pins this process: job 0 to where it first ran, and each further job to the next processor that is allowed. */
void pinning_take(unsigned job);
/* The processor of this process, or -1; and following a coordinator to its one. */
int pinning_processor(void);
void pinning_follow(int processor);
/* Allows all of them again, as a machine must find it when it counts them. */
void pinning_release(void);
