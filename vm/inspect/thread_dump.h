/* Every thread's stack and locks, and the deadlocks among them, in jstack's format. */
#pragma once

#include "vm/arena/text.h"

struct thread;

/* As in TIMED_WAITING (parking). */
const char *thread_dump_state(const struct thread *thread);
/* Its part of all ticks so far, from 0 to 1. */
double thread_dump_share(const struct thread *thread);

/* Never collects and runs no Java, so observers may use it. A lock is named by its address, which depends on the
 * collector, so Java must not see the text. */
void thread_dump(struct text *text);
