/* Who holds the permits of each Semaphore, which the library does not keep.
 *
 * One that is released by a thread that has not acquired it is a signal, and has no holders. */
#pragma once

#include "vm/inspect/probes.h"

/* Before each trial. */
void permits_forget(void);
void permits_note_access(const struct access *access);

/* Whether this is what a thread is parked for when it waits for a Semaphore. Takes null. */
bool permits_is_semaphore(jref blocker);
bool permits_are_held_by(jref blocker, const struct thread *thread);
