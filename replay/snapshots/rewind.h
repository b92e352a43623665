/* Taking the machine back to a marked state, within the process, by copying back the pages that have changed.
 *
 * Marks form a stack. While there is one, pages of the arenas are write-protected until their first store, so a system
 * call must not write into them. Call these only while the machine is not running. */
#pragma once

#include <stddef.h>

struct snapshot;

/* Call it once, before machine_create. */
void rewind_prepare(void);
/* Drops all marks and the machine, so that machine_create can make another. */
void rewind_to_nothing(void);
/* Drops all marks, and puts the snapshot's machine in the place of this one. */
void rewind_to_snapshot(struct snapshot *snapshot);

/* Marks the present state, and returns the mark's number. */
size_t rewind_mark(void);
/* Returns to a mark, which stays, and drops the later ones. */
void rewind_to(size_t mark);

/* What a run changed between two marks. It leads from the state at the first to that at the second, without the run. */
struct rewind_stretch;

/* Of the two newest marks, just after the second is made. NULL if it would have more than `most_bytes`. */
struct rewind_stretch *rewind_copy_stretch(size_t most_bytes);
/* The machine must be as it was where the stretch began, and have a mark there. */
void rewind_follow_stretch(const struct rewind_stretch *stretch);
size_t rewind_stretch_bytes(const struct rewind_stretch *stretch);
/* Takes NULL. */
void rewind_free_stretch(struct rewind_stretch *stretch);
