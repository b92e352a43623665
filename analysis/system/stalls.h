/* Threads of a node that get no turn for a while, as under a slow disk or an unfair scheduler, while the others run on.
 */
#pragma once

#include "vm/inspect/threads.h"
#include "vm/scheduler.h"
#include "vm/world/world.h"

/* See struct node_moment. */
uint64_t stalls_key_of(const struct thread *thread);

/* The threads with that key, also those that are yet to start. */
void stalls_hold(uint64_t key, int64_t until);
bool stalls_is_held(const struct thread *thread, int64_t now);

/* If some threads can run or are about to be woken, and all of them are held: when the first is released. Otherwise 0.
 */
int64_t stalls_first_release(const struct world_wake *wakes, size_t count, int64_t now);
/* Without the held threads, unless it has no others. Valid until the next call. */
struct schedule_question stalls_narrow(const struct schedule_question *question, int64_t now);
