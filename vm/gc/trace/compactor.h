/* Compaction of marked objects, which keeps their order.
 *
 * An object's rank is the number of marked bytes before it. Its new address follows from its rank, and its rank from
 * MARKS and RANKS alone, so one pass moves objects and updates references, and any thread can do any part of it. */
#pragma once

#include "vm/gc/spaces/bump_space.h"

enum { COMPACTOR_SPACE_LIMIT = 4 };

/* Ranks the marked objects of the spaces, in this order, and returns their bytes. */
size_t compactor_begin(struct bump_space *const *sources, uint32_t count);

/* The rank of an address in a source, its top included. */
size_t compactor_rank_of(uintptr_t address);

/* The least number of bytes that is not below `bytes`, and that ends with a whole object. */
size_t compactor_round_up(size_t bytes);

/* Sends the next objects, at most `bytes` of them, to `address`. Returns how many bytes these are. */
size_t compactor_assign(uintptr_t address, size_t bytes);

/* Once all are assigned: moves them, updates the roots and the slots on the dirty cards of `old`, keeps up the cards
 * and STARTS of an old generation, and clears the marks. It leaves the spaces' tops to the caller. `sliding` says that
 * objects may land on the sources, none further up than it was. */
void compactor_move(struct extent old, bool sliding, bool parallel);

/* All of the above, for spaces in the order of their addresses: fills each before the next, and sets their tops. */
void compactor_slide(struct bump_space *const *spaces, uint32_t count, bool parallel);
