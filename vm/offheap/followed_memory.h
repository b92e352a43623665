/* Reading and writing memory that native code may change at any time, so that only its changes are recorded.
 *
 * The machine keeps what it expects to find there. Each read has the world compare that with the memory itself, as for
 * a mapped file, and only a difference is an event. Nothing here collects or throws. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* To be called before the others. */
void followed_memory_begin(void);
/* Tells it what a range holds now, which spares the recording those bytes. */
void followed_memory_expect(uintptr_t address, const void *bytes, size_t length);
/* Copies what is expected in a range, without asking. */
void followed_memory_guess(uintptr_t address, void *bytes, size_t length);

/* Where the 8 bytes at an address can be read with no more ado, or NULL. A run and its replay may differ in this. */
const void *followed_memory_word(uintptr_t address);

/* These are false if there is no such memory. */
bool followed_memory_read(uintptr_t address, void *bytes, size_t length);
bool followed_memory_write(uintptr_t address, const void *bytes, size_t length);
/* Replaces 4 or 8 bytes, atomically, if they are those in `found`; that then has what was there. */
bool followed_memory_exchange(uintptr_t address, const void *replacement, void *found, size_t length);
