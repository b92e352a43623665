/* Memory outside the heap that both Java and native code can reach.
 *
 * Native code may write to it at any time, so what Java reads there may be an input. That is true of native code's own
 * memory from the first library on. A block from Unsafe.allocateMemory is shared from when its address reaches native
 * code, directly or through other shared memory, until it is freed.
 *
 * Without CHANGE_followed_native_memory, the first such address shares all blocks for good, and each read is an event.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether any block from offheap_allocate is shared. */
extern bool shared_memory_includes_offheap;
/* If so, whether any byte of this range of them is. */
bool shared_memory_includes(int64_t address, size_t length);

/* Native code may run from now on. */
void shared_memory_begin(void);
/* Looks for addresses among bytes that are on their way to native code, which must not be the world's output. */
void shared_memory_notice(const void *bytes, size_t length);
/* Makes a block private again, before it is freed or moved. */
void shared_memory_withdraw(int64_t block, bool keeps_contents);

/* As offheap_access, for a range that is not in a mapped file. Up to two results are valid at a time. */
void *shared_memory_access(int64_t address, size_t length, bool write);
/* As offheap_word. */
const void *shared_memory_word(int64_t address);
/* The result of an access for writing that has yet to be committed, or NULL. */
extern const char *shared_memory_unwritten;
/* As offheap_commit, for so many bytes of that. */
bool shared_memory_commit(size_t length);
/* Compare-and-set of 4 or 8 bytes, atomic against native code. Returns what was there, or throws as for an access. */
int64_t shared_memory_exchange(int64_t address, size_t length, int64_t expected, int64_t value);
/* Completes a write that was not committed. Called before native code goes on, and before a thread waits. Never
 * collects. */
void shared_memory_flush(void);
