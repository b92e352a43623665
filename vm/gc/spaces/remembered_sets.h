/* For each tracked region, the cards of other old regions that may refer into it.
 *
 * Outside a pause, such a slot's card is in the set of a TRACKED region, or else dirty. A set is a list, and may hold a
 * card twice or one that no longer matters. A region whose list is full becomes UNTRACKED: it would cost too much to
 * evacuate anyway. */
#pragma once

#include "vm/gc/spaces/regions.h"

/* Starts an empty set, or with UNTRACKED drops it. */
void remembered_reset(struct region *region, enum region_tracking tracking);

/* Does nothing if the region is UNTRACKED, or is the slot's own. */
void remembered_add(struct region *region, const jref *slot);

/* Dirties the cards, and empties the set. */
void remembered_move_to_cards(struct region *region);

/* A collector's `fault_of_slot`, for these sets and for the cards that lead to young regions. */
const char *remembered_fault(jref holder, const jref *slot);
