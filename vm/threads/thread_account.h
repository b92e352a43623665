/* What ThreadMXBean reports of a thread's past. The costly accounts are kept only once Java has asked for them. */
#pragma once

#include "vm/inspect/threads.h"

#include <stdbool.h>
#include <stdint.h>

struct thread;

struct thread_counts {
    uint64_t started;
    uint32_t live, peak;
};

extern struct thread_counts thread_counts;

/* Called by the threads' own code. None of them collects. */
void account_thread_started(void);
void account_thread_ended(void);
/* Before the running thread gives way to another. */
void account_switch(void);
/* After a thread's state has changed. It may ask the world, and so needs the exact tick, which the exit from a monitor
 * does not have: a thread that is woken calls it itself. */
void account_state_changed(struct thread *thread);

/* From now on allocations are charged to threads; the earlier ones to the running thread. */
void account_start_allocations(void);
/* While on, the clock is read as a thread begins and ends a wait. */
void account_time_waits(bool on);
bool account_is_timing_waits(void);
/* Brings a thread's account up to date, and returns it. */
struct thread_account *account_of(struct thread *thread);
