/* Taking the machine back to a marked state, within the process, by copying back the pages that have changed.
 *
 * Marks form a stack. While there is one, pages of the arenas are write-protected until their first store, so a system
 * call must not write into them. Call these only while the machine is not running. */
#pragma once

#include <stddef.h>

/* Call it once, before machine_create. */
void rewind_prepare(void);
/* Drops all marks and the machine, so that machine_create can make another. */
void rewind_to_nothing(void);

/* Marks the present state, and returns the mark's number. */
size_t rewind_mark(void);
/* Returns to a mark, which stays, and drops the later ones. */
void rewind_to(size_t mark);
