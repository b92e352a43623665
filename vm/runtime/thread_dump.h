/* Every thread's stack and locks, and the deadlocks among them, in jstack's format. */
#pragma once

#include "vm/memory/text.h"

/* Never collects and runs no Java, so observers may use it. A lock is named by its address, which depends on the
 * collector, so Java must not see the text. */
void thread_dump(struct text *text);
