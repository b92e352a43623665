/* Memory outside the heap that both Java and native code can reach.
 *
 * Native code may write to it at any time, so whatever Java reads there is an input. That is true of native code's own
 * memory from the first library on, and of all of Unsafe.allocateMemory's once native code has been given an address in
 * it: from one address, it can find others. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether native code has been given an address from offheap_allocate. */
extern bool shared_memory_includes_offheap;

/* A library has been loaded. */
void shared_memory_begin(void);
/* Looks for addresses among bytes that are on their way to native code. */
void shared_memory_notice(const void *bytes, size_t length);

/* As offheap_access, for a range that is not in a mapped file. Up to two results are valid at a time. */
void *shared_memory_access(int64_t address, size_t length, bool write);
/* Compare-and-set of 4 or 8 bytes that were just read, atomic against native code. Returns what was there. */
int64_t shared_memory_exchange(int64_t address, size_t length, int64_t expected, int64_t value);
/* Completes the last write. Called before native code goes on, and before a thread waits. Never collects. */
void shared_memory_flush(void);
