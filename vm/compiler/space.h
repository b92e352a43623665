/* The COMPILED arena: after the stubs, a region each for methods, for their rarely taken exits, and for their tables.
 * Nothing is freed but everything at once. */
#pragma once

#include "vm/arena/arena.h"

/* Whether there is room for any one instruction's code. */
bool space_has_room(void);
void space_reset(void);

/* Between these two, x86_cursor is in the methods' region. */
void space_begin_method(void);
void space_end_method(void);
/* Moves x86_cursor to the exits' region, or back. */
void space_swap_regions(void);

/* Not zeroed. */
void *space_allocate(size_t bytes);
