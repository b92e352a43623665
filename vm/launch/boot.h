/* The first thread: it boots the class library, runs the launcher, and ends the machine. */
#pragma once

#include "vm/inspect/values.h"

/* Makes that thread. False if its stack is too large. */
bool boot_prepare(uint64_t boot_seed, uint64_t seed);

uint64_t boot_seed(void);

/* Starts a daemon thread of the VM's own in the system group. May run Java, and leave an exception pending. */
void boot_start_service(const char *name, void (*body)(void));

struct method;

/* A thread's outermost frame is about to return. If it is main's, observers hear `ending` while its locals are there.
 */
void boot_note_last_return(const struct method *method);

/* What the first thread runs, from the boot to the exit. */
void boot_live_first_thread(void);
