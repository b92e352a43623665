/* Machine revisions. A run has the revision that its launch names, so a recording replays as it ran, whichever build
 * made it. docs/revisions.md says what belongs to a revision. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of new runs. Every revision from 1 up to it replays. */
enum { MACHINE_REVISION = 2 };

/* Code asks revision_has, and never compares numbers. */
enum revision_change {
#define CHANGE(name, since) CHANGE_##name,
#include "vm/revision_changes.h"
#undef CHANGE
};

/* False if this build does not know the revision. Until it is called, the machine has the newest. */
bool revision_select(uint32_t revision);
uint32_t revision_in_force(void);
bool revision_has(enum revision_change change);
